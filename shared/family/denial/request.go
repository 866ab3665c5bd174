package denial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"clustertrail/internal/sorted"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

// request is what the rules judge: a caller wants an action on a resource, and these are the policies that decide.
type request struct {
	// sample has the action and the resource, and AWS's answer if the call was made.
	sample
	env rule.Env
	who caller
	// history is the subject's denials. It is empty for a call that has yet to be made.
	history rule.Subject[state]
	// foreseen marks a call that has yet to be made, and bindings are the associations that it is about.
	foreseen bool
	bindings []binding
	// guessed means that the input masks or lacks the caller, and the account's only candidate was taken.
	guessed bool
	// called is the action that was called, when Action is another that it depends on.
	called string

	identity identity
	guard    guard
	// asked is the request as IAM sees it, and own is the answer of the caller's policies, without its boundary.
	asked policy.Request
	own   policy.Result
	// gaps are the reads that failed while the request was put together.
	gaps error
}

// examination is what the requests of one pass share.
type examination struct {
	rule.Env
	// identities saves parsing a node role's policies again for each of its nodes.
	identities map[string]identity
}

func newExamination(env rule.Env) examination { return examination{env, map[string]identity{}} }

func (x examination) identityOf(ctx context.Context, who caller) identity {
	id, known := x.identities[who.Principal]
	if !known {
		id = readIdentity(ctx, x.Accounts.In(who.Account, who.Region), who.Caller)
		x.identities[who.Principal] = id
	}
	return id
}

// requestOf reads what decides a denied call, and finds the action and resource at fault.
func (x examination) requestOf(ctx context.Context, history rule.Subject[state], s sample) *request {
	return x.assemble(func() *request {
		r := &request{sample: s, env: x.Env, history: history}
		r.guessed = x.fillFromAccount(ctx, &r.sample)
		r.who, r.gaps = trace(ctx, x.Accounts, r.Caller)
		if r.Fault == podIdentityUntrusted && r.who.from.Cluster == nil {
			r.who.from.Cluster = podIdentityCluster(ctx, r)
		}
		r.identity = x.identityOf(ctx, r.who)
		r.decode(ctx)
		r.findSecretKey(ctx)
		return r.about(ctx, r.Action, r.Resource).atFault(ctx)
	})
}

// assemble adds each read that fails while a request is put together to its gaps.
func (x examination) assemble(build func() *request) (r *request) {
	failed := x.Accounts.Failures(func() { r = build() })
	r.gaps = errors.Join(r.gaps, errors.Join(failed...))
	return r
}

// about returns the same caller's request for an action on a resource, as a message would name it.
func (r request) about(ctx context.Context, action, resource string) *request {
	r.Action = action
	r.Resource = resource
	r.asked = policy.Request{Action: action, Resource: r.resourceARN(ctx, resource), Principal: r.principal()}
	if action == webIdentityAction {
		r.asked.Resource = r.identity.ARN
	}
	r.asked.Context = r.withCallKeys(ctx, r.callerKeys())
	r.own = policy.Evaluate(r.asked, r.identity.Policies...)
	r.guard = r.readGuard(ctx)
	r.findSourceVPC(ctx)
	return &r
}

func (r *request) principal() policy.Principal {
	switch who := r.who; {
	case r.Action == webIdentityAction:
		return policy.Principal{Federated: r.providerARN()}
	case !arn.IsARN(who.Principal):
		return policy.Principal{Service: who.InvokedBy}
	case who.Session == "":
		return policy.Principal{ARN: r.identity.ARN}
	default:
		session := r.arnIn("sts", "", who.Account, "assumed-role/"+who.Role()+"/"+who.Session)
		return policy.Principal{ARN: r.identity.ARN, Session: session}
	}
}

// home reads the caller's account, in its cluster's region.
func (r *request) home() *account.Reader { return r.env.Accounts.In(r.who.Account, r.who.from.Region) }

// readerOf reads the account and region that a resource is in. What its ARN does not say is the caller's.
func (r *request) readerOf(resource string) *account.Reader {
	return r.env.Accounts.In(cmp.Or(ownerOf(resource), r.who.Account), cmp.Or(regionOf(resource), r.who.Region, r.who.from.Region))
}

// bare reports whether the message leaves the kind of policy open.
func (s sample) bare() bool { return s.PolicyType == "" }

// lacksAllow reports whether the message itself says that the caller's policies allow too little.
func (s sample) lacksAllow() bool { return s.PolicyType == identityPolicy && !s.Explicit }

// concernsIdentity reports whether the caller's own policies can be at fault, by all that the message says.
func (s sample) concernsIdentity() bool {
	needsAllow := s.Action != "" && s.Action != webIdentityAction && s.Action != "sts:GetCallerIdentity"
	return needsAllow && s.Fault != podIdentityUntrusted && (s.bare() || s.PolicyType == identityPolicy)
}

// mayLackAllow reports whether an Allow that is missing or too narrow can be the cause.
func (r *request) mayLackAllow() bool {
	// The resource's own policy can grant what the caller's do not.
	grantedByResource := r.bare() && r.allowed() == policy.Yes
	return r.concernsIdentity() && !r.Explicit && r.own.Allows.Apply() != policy.Yes && !grantedByResource
}

// resources lists the few resources that are kept of the subject's calls.
func (r *request) resources() []string {
	names := []string{r.Resource}
	for _, s := range r.history.State.Samples {
		if s.Action == r.Action && r.called == "" {
			names = append(names, s.Resource)
		}
	}
	return sorted.Bounded(maxNames, names)
}

// secretSuffix stands for the six characters that Secrets Manager adds to a name.
const secretSuffix = "-??????"

// resourceARN turns what a message calls a resource into what policies are matched with, or "" if that is unknown.
func (r *request) resourceARN(ctx context.Context, named string) string {
	kind, name, _ := strings.Cut(strings.Replace(named, "instance profile ", "instance-profile ", 1), " ")
	switch owner := cluster.AccountOf(named); {
	case owner != "" && owner != "aws" && owner != "*" && !cluster.IsAccountID(owner):
		return "" // Someone masked the account.
	case named == "*" || arn.IsARN(named):
		return named
	case takesNoResource(r.Action):
		return "*"
	case name != "" && slices.Contains([]string{"role", "user", "group", "instance-profile"}, kind):
		if kind == "role" {
			if role, err := r.home().OwnRole(ctx, name); err == nil {
				return aws.ToString(role.Arn)
			}
		}
		return r.arnIn("iam", "", r.who.Account, kind+"/"+name)
	case named != "" && serviceOf(r.Action) == "secretsmanager":
		return r.secretARN(ctx, named)
	}
	return ""
}

// secretARN completes a secret's name. If the secret cannot be read, one of the caller's policies may spell it.
func (r *request) secretARN(ctx context.Context, name string) string {
	region := cmp.Or(r.who.Region, r.who.from.Region)
	if secret, err := r.env.Accounts.In(r.who.Account, region).Secret(ctx, name); err == nil {
		return secret.ARN
	}
	if region == "" {
		return ""
	}
	stem := r.arnIn("secretsmanager", region, r.who.Account, "secret:"+name)
	for _, document := range r.identity.Policies {
		for _, statement := range document.Statements {
			for _, entry := range statement.Resource {
				if strings.HasPrefix(entry, stem+"-") && len(entry) == len(stem+secretSuffix) {
					return entry
				}
			}
		}
	}
	return stem + secretSuffix
}

// lastChange returns the caller's policy that was written last, as far as IAM and the recorded writes show.
func (r *request) lastChange(ctx context.Context) (name string, at time.Time) {
	for _, source := range append([]account.Policy{r.identity.BoundarySource}, r.identity.Sources...) {
		if source.Updated.After(at) && !isAWSManaged(source) {
			name, at = source.Name, source.Updated
		}
	}
	var changes []incident.Change
	if !r.pasted() {
		changes, _ = r.env.Changes(ctx, r.env.Now, r.identity.Refs...) // Without them, IAM's own dates still tell.
	}
	for _, change := range changes {
		if change.Time.After(at) {
			name, at = lastSegment(cmp.Or(change.Policy, change.Resource)), change.Time
		}
	}
	return name, at
}
