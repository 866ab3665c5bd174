package denial

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/internal/keypolicy"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const resourcePolicyID = "iam.resource-policy-deny"

var resourcePolicyDeny = denialRule{
	Doc: rule.Doc{
		ID:    resourcePolicyID,
		Title: "The resource's own policy refuses the caller",
		When: "The message names a resource-based policy, a Deny in that policy matches, or it lacks the Allow that a key " +
			"or another account's resource needs. Also a secret that another account asks for under the AWS managed key.",
		Fix: "The narrowest change to the policy of the key, bucket, queue, topic, secret, repository, file system or table.",
	},
	Reads: grantReads,
	Check: checkResourcePolicy,
}

func checkResourcePolicy(ctx context.Context, r *request) (findings, error) {
	g, said := r.guard, r.PolicyType == resourcePolicy
	needsAllow := g.key != nil || r.crossesAccounts()
	shown := g.Denies.Apply() == policy.Yes || needsAllow && g.Allows.Apply() == policy.No && !r.Explicit
	switch {
	case r.Fault == managedSecretKey, secretKeyRefuses(ctx, r):
		return secretUnderManagedKey(r).Found()
	case !said && (!r.bare() || assumes(r.Action)), freshGrant(r) != "":
		return nil, rule.ErrNotApplicable
	case r.Fault == keyUnusable && (g.err != nil || !shown):
		return unusableKey(r).FoundDespite(g.err)
	case !said && (g.err != nil || !shown || r.allowed() == policy.Yes):
		return nil, g.err
	}
	f := r.finding(incident.Confirmed)
	f.Say("The policy of %s does not let %s call %s.", describeResource(cmp.Or(g.holder, r.Resource)), r.who.name(), r.action())
	f.citeGuard()
	if !said && g.Denies.Apply() != policy.Yes && (g.grantsErr != nil || r.allowed() == policy.Maybe && g.key != nil) {
		f.Confidence = incident.Likely
		f.Cite("One of the key's grants may allow the call, so something else may have refused it.")
	}
	switch {
	case r.Explicit && g.err == nil && len(g.Denies) == 0:
		f.Say("%s refused %s, and now has no Deny for it. It has probably changed since.",
			capital(g.document.Name), r.action())
		f.Fix = draft.Fix("Try the call again.", incident.Do("If it still fails, give the new error to clustertrail explain."))
	case r.Explicit || g.Denies.Apply() == policy.Yes:
		f.narrowDeny()
		f.askIfIntended()
	case serviceOf(r.Action) == "kms":
		f.citeGrants()
		f.Cite("IAM policies count only where the key policy names the account for that action.")
		f.admitToKey()
	default:
		f.admitToResource(ctx)
		f.askIfIntended()
	}
	if r.crossesAccounts() && r.identity.err == nil && r.own.Allows.Apply() == policy.No {
		f.Cite("Across accounts both sides must allow a call, and the caller's own policies do not either.")
		if r.who.from.Via != cluster.NodeRole || r.isNodesOwn() { // A node's role is not widened for a pod.
			f.Do("Then, in the caller's account, allow it to "+r.who.name()+" too.", putInline(r.who, narrowest(ctx, r)))
		}
	}
	f.warnOfSecretKey(ctx)
	return f.FoundDespite(g.err)
}

// editableGuard returns the commands that change the resource's policy, if its kind is known.
func (r *request) editableGuard() (amend.Policy, bool) {
	if isKey(r.guard.holder) {
		return keypolicy.Editable(r.who.region(), r.guard.holder), true
	}
	editable, known := policyOf(r.guard.holder, cmp.Or(r.who.Region, r.who.from.Region))
	if r.guard.err == nil && len(r.guard.document.Statements) == 0 {
		editable.Get = logtext.Command("echo", `{"Version": "`+policy.CurrentVersion+`", "Statement": []}`)
	}
	return editable, known
}

// admitToResource names the caller in the resource's policy.
func (f *finding) admitToResource(ctx context.Context) {
	r := f.r
	statement := narrowest(ctx, r)
	statement.Principal = r.grantee()
	if r.asked.Principal.Service != "" {
		statement.Condition = condition("StringEquals", "aws:SourceAccount", cmp.Or(r.who.Account, "ACCOUNT"))
	}
	switch serviceOf(r.Action) {
	case "ecr":
		statement.Resource = nil // A repository's policy takes none.
		if neededToJoin(r.Action) {
			statement.Action = policy.List{"ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"}
		}
	case "secretsmanager":
		statement.Resource = policy.List{"*"} // That is the secret itself.
	}
	f.Advise("Ask the owner of %s to allow %s in its policy.", describeResource(r.guard.holder), r.who.name())
	f.Do("If Terraform or CDK manages the resource's policy, add this statement there.", statement.JSON())
	if editable, known := r.editableGuard(); known {
		f.Do("Or add it with the CLI, in the resource's account.", editable.Replacing(r.guard.allDeleted(), statement)...)
	}
}

// exemptingKeys are the condition keys whose list can take in one more caller, the narrowest first.
var exemptingKeys = []string{
	"aws:principalarn", "aws:userid", "aws:sourcevpce", "aws:sourcevpc", "aws:sourceip", "aws:principalaccount",
}

// narrowDeny names the Deny if only one fits, and gives the fix for it.
func (f *finding) narrowDeny() {
	r := f.r
	editable, known := r.editableGuard()
	if denies := surest(r.guard.Denies); len(denies) == 1 {
		f.Say("%s denies %s to %s.", capital(denies[0].String()), r.action(), r.who.name())
		f.shareIfKnown(resourcePolicyID, r.guard.holder, denies[0].String())
		if known && f.addException(editable, denies[0]) {
			return
		}
	}
	f.Advise("Make the request comply with the resource's policy, or ask its owner to narrow the Deny.")
	f.Do("Read the Deny's conditions. They usually demand TLS, encryption, an endpoint or certain principals. No Allow helps.")
	if known && r.guard.err != nil {
		f.Do("This prints the policy, in the resource's account.", editable.Get)
	}
}

// addException adds this call's caller or endpoint to those that a Deny spares. It reports whether the Deny has such a list.
func (f *finding) addException(editable amend.Policy, deny policy.Match) bool {
	for _, key := range exemptingKeys {
		values, _ := f.r.asked.Context.Lookup(key)
		c, spares := lo.Find(deny.Statement.Conditions(), func(c policy.Condition) bool {
			return strings.EqualFold(c.Key, key) && strings.Contains(c.Operator, "Not")
		})
		if key == "aws:userid" && len(values) == 1 {
			// Sessions change their names, so only a pattern can spare a role.
			values, spares = []string{f.r.identity.RoleID + ":*"}, spares && strings.Contains(c.Operator, "Like")
		}
		if spares && len(values) == 1 {
			f.Advise("Ask the resource's owner to add %s to the exceptions in %s.", values[0], deny)
			f.Do("The Deny spares only " + listed(c.Values) + ". If the caller can use one of those, change the caller.")
			f.Do("Otherwise add this caller's "+c.Key+" to the list, in the resource's account. No Allow helps.",
				editable.Extending(deny.Index, c, values[0])...)
			return true
		}
	}
	return false
}

// grantLag is how long a new KMS grant can take to work.
const grantLag = 5 * time.Minute

// freshGrant is a sentence on a grant that allows the call and was too new to work, or "".
func freshGrant(r *request) string {
	if r.guard.key == nil || r.Explicit || r.pasted() || r.allowed() == policy.No {
		return ""
	}
	grant, applies := r.guard.key.Grant(r.asked)
	made := aws.ToTime(grant.CreationDate)
	if applies == policy.No || r.At.Sub(made) > grantLag {
		return ""
	}
	return "A grant on the key allows the call since " + made.UTC().Format(timeLayout) +
		". A new grant can take five minutes to work."
}
