package denial

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/internal/keypolicy"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

var denied = denialRule{
	Doc: rule.Doc{
		ID:    "iam.denied",
		Title: "The call was denied, and nothing that can be read says why",
		When:  "No other rule applies: the message is bare and the policies cannot be read, or they allow the call.",
		Fix:   "Look at the policies that could not be seen. It never advises an Allow that exists.",
	},
	Reads: grantReads,
	Check: checkDenied,
}

func checkDenied(ctx context.Context, r *request) (findings, error) {
	f := r.finding(incident.Possible)
	if grant := freshGrant(r); grant != "" {
		f.Summary = grant
		f.Advise("Change nothing. To use a grant at once, pass the token that CreateGrant returns.")
		return f.Found()
	}
	f.adviseFindingOut()
	const usualForS3 = "The usual causes are a missing Allow in the caller's policies, the bucket's policy, " +
		"or a pod's SDK that took the node's role in place of its own."
	// A paste often has no account to read, so its reader gets the usual causes.
	unreadPaste := (r.pasted() || r.FromPaste) && r.identity.err != nil && r.mayLackAllow()
	switch {
	case r.FromS3:
		f.Say("S3 refused a call, and the text does not say which. %s", usualForS3)
		return f.FoundDespite(r.identity.err)
	case r.Action == "":
		f.Say("AWS refused a call, and the text does not say which action it was.")
		return f.FoundDespite(r.identity.err)
	case r.Action == webIdentityAction:
		f.Say("The role's trust policy admits this token. Something else refused it, or the policy has changed since.")
	case trustUnseen(r):
		f.Say("The usual cause is the trust policy of %s, which could not be read.", r.Resource)
		f.Advise("Check that role %s trusts %s, and that the caller's own policies allow %s.",
			lastSegment(r.Resource), r.who.name(), r.Action)
	case r.identity.err == nil && r.crossesAccounts() && r.guard.Allows.Apply() != policy.Yes && !assumes(r.Action):
		f.Say("The resource is in account %s, so its own policy must allow %s too. That is the usual cause.",
			r.resourceOwner(), r.Action)
		f.citeUnmet(r.asked, r.guard.Allows)
	case r.identity.err == nil:
		f.Say("The caller's policies are not shown to refuse %s. "+
			"The cause is in a policy that could not be seen, or has changed since.", r.Action)
	case errors.Is(r.identity.err, rule.ErrNotApplicable):
		f.Say("AWS gave no reason, and this kind of caller has no policies to read here, so the cause is unknown.")
	case unreadPaste && serviceOf(r.Action) == "s3" && r.who.Principal == "":
		f.Say("S3 refused %s and gave no reason. %s", r.Action, usualForS3)
		f.adviseCheckingAllow(ctx)
	case unreadPaste && serviceOf(r.Action) == "kms" && !takesNoResource(r.Action):
		f.Say("%s was refused %s. AWS gave no reason. Usually the key's policy or the caller's policies lack the Allow.",
			capital(r.who.name()), r.Action)
		f.Advise("Check that the key's policy names the caller for %s, "+
			"or names its account and a policy of the caller allows it.", r.Action)
		f.doFirst("Read the key's policy, in the key's account.",
			keypolicy.Editable(r.who.region(), lo.Ternary(isKey(r.Resource), r.Resource, "KEY_ARN")).Get)
	case unreadPaste:
		f.Say("%s was refused %s. AWS gave no reason. Usually none of the caller's policies allows it, "+
			"but they could not be read.", capital(r.who.name()), r.Action)
		f.adviseCheckingAllow(ctx)
	default:
		f.Say("AWS gave no reason, and the caller's policies could not be read, so the cause is unknown.")
	}
	if r.Action != webIdentityAction {
		f.citeAllows(r.own)
		f.citeDenies(r.own)
		f.citePolicies()
	}
	if name, at := r.lastChange(ctx); !r.pasted() && at.After(r.At) {
		f.Cite("%s changed after the last denial, at %s.", name, at.UTC().Format(timeLayout))
	}
	f.citeDenies(r.guard.Result)
	f.Cite("Not seen: service control policies (SCP), resource control policies (RCP), session policies, VPC endpoint policies%s.",
		lo.Ternary(r.guard.err != nil, ", and the policy on the resource itself", ""))
	return f.FoundDespite(r.identity.err)
}

func trustUnseen(r *request) bool {
	return r.Action != webIdentityAction && assumes(r.Action) && r.Resource != "" && r.guard.err != nil
}

// adviseCheckingAllow leads with the usual cause, unless the caller's policies are not to be widened or edited.
func (f *finding) adviseCheckingAllow(ctx context.Context) {
	r := f.r
	if r.who.mayBeOnNodeRole() || r.who.isLinkedRole() || r.who.isOperator() {
		return
	}
	statement := narrowest(ctx, r).JSON()
	prose := "Read the caller's policies. If none allows the call, add this."
	if strings.Contains(statement, unknownResource) {
		prose += " Replace " + unknownResource + " with the resource's ARN."
	}
	f.Advise("Check that a policy of %s allows %s. If one does, find which other policy refused.", r.who.name(), r.Action)
	f.doFirst(prose, statement)
	f.askIfIntended()
}

// adviseFindingOut gives the ways to learn what the input does not say.
func (f *finding) adviseFindingOut() {
	r := f.r
	f.Advise("Find which policy refused before you change any. Another Allow may not help.")
	switch fromEC2 := r.Code == "UnauthorizedOperation"; {
	case fromEC2 && !r.Named:
		f.Do("If the error has an encoded message, decode it and give the result to clustertrail explain."+
			lo.Ternary(r.Encoded == "", " Replace MESSAGE with the whole of it.", ""),
			awscli.Global("sts decode-authorization-message %s --query DecodedMessage --output text",
				"--encoded-message="+cmp.Or(r.Encoded, "MESSAGE")))
	case !fromEC2 && r.who.Principal == "":
		f.Do("Run this where the error came from, to see who calls. A pod with no role of its own uses the node's.",
			"aws sts get-caller-identity")
	}
	switch {
	case trustUnseen(r):
		f.Do("In that role's account, see whether it trusts "+r.who.name()+" for "+r.Action+".",
			amend.TrustOf(lastSegment(r.Resource)).Get)
	case r.pasted():
		f.Do("Find the call in CloudTrail, whose record says more.", "clustertrail replay --live --since 1h")
	default:
		f.Do("Give the error in the caller's own log to clustertrail explain. It often says more than CloudTrail.")
	}
	if r.Action != webIdentityAction && r.Action != "" && r.who.hasPolicies() {
		f.Do("Try the simulator, which also takes service control policies into account.", r.simulation())
	}
}
