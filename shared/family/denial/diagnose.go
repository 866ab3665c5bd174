package denial

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/rule"
)

// diagnose finds the cause of a request's refusal. It has no finding if none of the rules applies.
func diagnose(ctx context.Context, r *request) incident.Diagnosis {
	d := r.who.diagnosis()
	findCause(ctx, r, &d)
	if d.Cause().Rule == missingAction.ID {
		rule.Judge(ctx, r.env, []denialRule{policyOutdated}, r, &d)
	}
	rule.Unchecked(&d, r.gaps)
	if len(d.Findings) == 0 {
		return d
	}
	addKnownError(r, &d)
	for i := range d.Findings {
		f := &d.Findings[i]
		if r.guessed && f.Confidence == incident.Confirmed && r.concernsIdentity() {
			f.Confidence = incident.Likely
		}
		f.Action = r.Action
		f.Principal = cmp.Or(f.Principal, r.identity.ARN)
		f.Resource = r.Resource
	}
	first := &d.Findings[0]
	first.Evidence = slices.Concat(refusalEvidence(r), first.Evidence, r.who.evidence(r.Action))
	noteNodeRole(r, first)
	if r.guessed && r.identity.err == nil {
		first.Evidence = append(first.Evidence,
			"The input does not show the role's full ARN. This is the account's only role that fits.")
	}
	if !r.foreseen && !r.guessed {
		noteIfMended(ctx, r, first)
	}
	addTies(r, first)
	d.Title = title(r, first.Rule)
	d.Detail = detail(r)
	d.Severity = severity(r, first.Rule)
	d.Links = append(awscli.CloudTrailEvent.Link(r.who.Region, r.EventID), d.Links...)
	return d
}

// findCause stops at the first, since one policy refuses a call. If the message names a type of policy, that decides,
// and the account only adds detail. A control policy or a session policy is never guessed.
func findCause(ctx context.Context, r *request, d *incident.Diagnosis) {
	for _, cause := range causes {
		if r.foreseen && (cause.Bites == "" || r.Action == "") {
			continue
		}
		rule.Judge(ctx, r.env, []denialRule{cause}, r, d)
		// With no refusal to reason from, only what the policies prove counts.
		if r.foreseen && d.Cause().Confidence != incident.Confirmed {
			d.Findings = nil
		}
		if len(d.Findings) > 0 {
			d.Bites = lo.Ternary(r.foreseen, cause.Bites, "")
			return
		}
	}
}

// noteIfMended replaces the fix of a call that the account has come to allow since it was refused.
func noteIfMended(ctx context.Context, r *request, f *incident.Finding) {
	name, changed := r.lastChange(ctx)
	// Text has no time. But if it names the policy that refused, and that policy allows the call, it has changed.
	namesPolicy := !r.bare() || r.Fault == noProvider && r.who.Role() != ""
	mended := r.pasted() && namesPolicy || !r.pasted() && changed.After(r.At)
	if !mended || f.Rule == sensitiveAction.ID || freshGrant(r) != "" || !allowedNow(ctx, r) {
		return
	}
	f.Summary = "The call is allowed now, so the policies have changed since this error."
	if !changed.IsZero() {
		f.Summary = fmt.Sprintf("The call is allowed now. %s last changed at %s.", name, changed.UTC().Format(timeLayout))
	}
	f.Fix = draft.Fix("Change nothing: try the call again.",
		incident.Do("If it still fails, give the new error to clustertrail explain."))
}

// incidentKey leaves out sessions, nodes, regions and resources. An issuer stands in for a cluster with no name.
func incidentKey(r *request) string {
	where, action := r.who.from.Cluster.Key(), strings.ToLower(r.Action)
	if r.who.from.Via != cluster.Outside {
		where = cmp.Or(where, r.who.Issuer)
	}
	if r.Fault == badCredentials {
		action = ""
	}
	if r.Tampers {
		action += "|tampers" // Else an everyday call of the same action would replace the finding.
	}
	return strings.Join([]string{r.who.Account, where, r.who.Principal, r.who.component.ID, action}, "|")
}

func severity(r *request, ruleID string) incident.Severity {
	who := r.who
	switch {
	case ruleID == sensitiveAction.ID && r.purpose() == toTamper && who.from.Via != cluster.Outside:
		return incident.Critical
	case ruleID == sensitiveAction.ID:
		return incident.High
	case r.Fault == podIdentityUntrusted && !r.foreseen:
		return incident.High
	case who.from.Via == cluster.Outside, who.component.Minor[r.Action] != "", who.component.Harmless[r.Action] != "":
		return incident.Low
	case who.component.Known(), who.from.Via == cluster.ControlPlane, who.Assumes != "", who.isOperator(), r.isNodesOwn():
		return incident.High
	}
	return incident.Medium
}

func title(r *request, ruleID string) string {
	who := r.who
	switch {
	case ruleID == sensitiveAction.ID && who.from.Via == cluster.Outside:
		return actor(r) + " tried to " + r.purpose()
	case ruleID == sensitiveAction.ID:
		return "A workload tried to " + r.purpose()
	case who.component.Known():
		return cmp.Or(who.component.Minor[r.Action], who.component.Symptom)
	case r.Fault == podIdentityUntrusted:
		return "Pods get no credentials from Pod Identity"
	case who.from.Via == cluster.Fargate && assumes(r.Action):
		return "Pods on Fargate do not start"
	case who.from.Via == cluster.Fargate && r.isNodesOwn():
		return "Pods on Fargate cannot pull images"
	case who.from.AutoMode && who.from.Via == cluster.ControlPlane && (assumes(r.Action) || stockPolicyFor(r) == computePolicy):
		return "Nodes do not launch"
	case who.from.Via == cluster.ROSAInstaller:
		return "ROSA's installer is denied " + cmp.Or(labelled("access to ", serviceOf(r.Action)), "a call to AWS")
	case r.isNodesOwn() && serviceOf(r.Action) == "ecr":
		return "Nodes cannot pull images"
	case r.isNodesOwn():
		return "Nodes are denied a call to AWS"
	case r.Fault == badCredentials || r.Action == webIdentityAction:
		return who.subject() + " cannot authenticate to AWS"
	}
	return who.subject() + " is denied " + cmp.Or(labelled("access to ", serviceOf(r.Action)), "a call to AWS")
}

func detail(r *request) string {
	subject := r.who.subject()
	switch {
	case r.Fault == badCredentials:
		return subject + " has credentials that AWS rejects with " + r.Code
	case r.Fault == podIdentityUntrusted:
		return "EKS cannot assume the role of a Pod Identity association"
	case r.Action == webIdentityAction && r.who.Role() != "" && subject != capital(r.who.name()):
		return subject + " cannot assume " + r.who.name()
	case r.foreseen:
		return subject + " will be denied " + r.Action
	}
	return subject + " is denied " + cmp.Or(strings.Join(r.Suspects, " or "), r.Action, "a call that the input does not name")
}

// refusalEvidence is what AWS said.
func refusalEvidence(r *request) []string {
	if r.foreseen {
		return nil
	}
	reason, called := "and gave no reason", cmp.Or(r.called, r.Action)
	if len(r.Suspects) > 0 || r.Params.Secret != "" || r.Fault == throughKMS {
		called = r.Operation
	}
	switch {
	case r.Fault != "":
		reason = faultReasons[r.Fault]
	case r.Explicit:
		reason = "by an explicit deny" + labelled(" in the ", r.PolicyType)
	case !r.bare():
		reason = "because no " + r.PolicyType + " allows it"
	}
	lines := []string{fmt.Sprintf("AWS refused %s%s %s.", cmp.Or(called, "a call"), labelled(" with ", r.Code), reason)}
	if r.Operation != "" && r.Operation != r.Action && reason != beforeAnyPolicy {
		lines = append(lines, fmt.Sprintf("The call was %s, which also needs %s.", r.Operation, r.Action))
	}
	if r.Action == tagSessionAction && r.who.from.Via == cluster.PodIdentity {
		lines = append(lines, "Pod Identity passes its session tags on to the next role, "+
			"so that role's trust policy and the caller's policies need sts:TagSession as well as sts:AssumeRole.")
	}
	resources := r.resources()
	if len(resources) == 0 || slices.Equal(resources, []string{"*"}) || r.Action == webIdentityAction {
		return lines
	}
	if len(resources) >= maxSamples {
		resources = append(resources, "perhaps others, since only the newest are kept")
	}
	return append(lines, "It was denied on "+listed(resources)+".")
}
