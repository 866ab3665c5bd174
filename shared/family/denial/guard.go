package denial

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/sorted"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/internal/keypolicy"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

// guard is the policy on the resource itself, such as a bucket policy, a key policy or a role's trust policy.
type guard struct {
	document policy.Document
	// Result is its answer to the request.
	policy.Result
	// err is rule.ErrNotApplicable for a resource that is unknown or can have no such policy.
	err error
	// holder is the ARN of what has the policy, and owner is its account.
	holder string
	owner  string
	// key is set for a KMS key, and grantsErr if its grants matter and could not be read.
	key       *keypolicy.Key
	grantsErr error
}

func (r *request) readGuard(ctx context.Context) guard {
	resource := r.asked.Resource
	g := guard{err: rule.ErrNotApplicable, holder: resource, owner: r.resourceOwner()}
	reader := r.env.Accounts.In(cmp.Or(g.owner, r.who.Account), r.readerOf(resource).Region)
	// Within one account either policy is enough, so the resource's is read only where it may be what refused,
	// or all that ever let an application in.
	reliedOn := r.identity.err == nil && len(r.own.Allows) == 0 && !r.who.component.Known()
	mayRefuse := r.bare() || r.PolicyType == resourcePolicy || r.lacksAllow() && (r.crossesAccounts() || reliedOn)
	switch {
	case isKey(resource) && serviceOf(r.Action) == "kms":
		g.err = g.readKey(ctx, r, reader)
	case assumes(r.Action) && strings.Contains(resource, ":role/"):
		g.document, g.err = readTrust(ctx, reader, lastSegment(resource))
	case mayRefuse && canHavePolicy(r.Action, resource):
		g.err = g.readResource(ctx, reader)
	}
	// With its account masked, a resource that is not in this account may be in another.
	if account.NotFound(g.err) && (r.guessed || g.owner == "") {
		g.err = rule.Gap("The input does not show the account of " + lastSegment(resource) + ", and it is not in this account.")
	}
	g.Result = policy.Evaluate(r.asked, g.document)
	return g
}

// resourceOwner is the resource's account, or "" if that is unknown. A bucket's ARN does not have it.
func (r *request) resourceOwner() string { return cmp.Or(ownerOf(r.asked.Resource), r.Params.Owner) }

func (r *request) crossesAccounts() bool {
	owner := r.resourceOwner()
	return owner != "" && r.who.Account != "" && owner != r.who.Account
}

func isKey(resource string) bool {
	return strings.Contains(resource, ":key/") && !strings.HasSuffix(resource, "/*")
}

// canHavePolicy reports whether the action is on one existing resource of a kind whose policy can be read.
func canHavePolicy(action, resource string) bool {
	service, name := splitAction(action)
	_, known := resourceKinds[service]
	holder, _, _ := strings.Cut(strings.TrimPrefix(resource, "arn:aws:s3:::"), "/")
	return known && strings.Contains(resource, ":"+service+":") && !strings.Contains(holder, "*") &&
		(!strings.HasPrefix(name, "Create") || name == "CreateAccessPoint") && !strings.Contains(resource, ":access-point/")
}

func (g *guard) readKey(ctx context.Context, r *request, reader *account.Reader) error {
	key, err := keypolicy.Read(ctx, reader, g.holder)
	if err != nil {
		return err
	}
	if key.Allows(r.identity.Identity, r.asked) != policy.Yes {
		g.grantsErr = key.ReadGrants(ctx, reader)
	}
	g.key = &key
	g.document = key.Policy
	return nil
}

func (g *guard) readResource(ctx context.Context, reader *account.Reader) error {
	source, err := reader.ResourcePolicy(ctx, strings.TrimSuffix(g.holder, secretSuffix))
	if err != nil {
		return err
	}
	g.holder = source.ARN
	// Only a bucket's owner can read its policy.
	g.owner = cmp.Or(g.owner, reader.Account)
	g.document.Name = "the policy of " + describeResource(g.holder)
	if source.Document != "" {
		g.document, err = policy.Parse(g.document.Name, source.Document)
	}
	return err
}

func readTrust(ctx context.Context, r *account.Reader, name string) (policy.Document, error) {
	role, err := r.OwnRole(ctx, name)
	if err != nil {
		return policy.Document{}, err
	}
	return policy.Parse("the trust policy of "+name, aws.ToString(role.AssumeRolePolicyDocument))
}

// allowed weighs the caller's policies and the resource's, as far as they can be read.
func (r *request) allowed() policy.Truth {
	switch g, id := r.guard, r.identity; {
	case g.err != nil:
		return id.Allowed(r.asked)
	case g.key != nil:
		return g.key.Allows(id.Identity, r.asked)
	case assumes(r.Action):
		return id.AllowedBy(r.asked, g.document, g.owner)
	default:
		return id.AllowedWith(r.asked, g.document, cmp.Or(g.owner, cluster.AccountOf(id.ARN)))
	}
}

// otherAllows are the statements that let the caller in, but for other actions.
func (g guard) otherAllows(asked policy.Request) policy.Matches {
	var others policy.Matches
	for i, s := range g.document.Statements {
		if s.Effect != policy.Allow || len(s.Action) == 0 || s.Covers(asked.Action) {
			continue
		}
		other := asked
		other.Action = concrete(s.Action[0])
		others = append(others, lo.Filter(policy.Evaluate(other, g.document).Allows, func(m policy.Match, _ int) bool {
			return m.Index == i && m.Principal == policy.Yes
		})...)
	}
	return others
}

// deleted lists the bare ids that IAM leaves in a policy when a role or user that it names is deleted.
func deleted(principals []string) []string {
	return lo.Filter(principals, func(name string, _ int) bool { return startsWithAny(name, "AROA", "AIDA") })
}

// allDeleted is deleted for the whole policy. AWS refuses to store a policy that still has such an id.
func (g guard) allDeleted() []string {
	named := lo.FlatMap(g.document.Statements, func(s policy.Statement, _ int) []string { return s.Principal["AWS"] })
	return deleted(sorted.Set(named))
}
