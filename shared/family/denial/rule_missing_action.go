package denial

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const missingActionID = "iam.missing-action"

var missingAction = denialRule{
	Doc: rule.Doc{
		ID:    missingActionID,
		Title: "No policy allows the action",
		When: "No Allow in the principal's policies fits the action. Where they cannot be read: the message says that no " +
			"identity-based policy allows it, or the message is bare and the action is in the component's reference policy.",
		Fix: "The narrowest statement that allows it, and the command that adds it.",
	},
	Bites: incident.NextCall,
	Reads: grantReads,
	Check: checkMissingAction,
}

func checkMissingAction(ctx context.Context, r *request) (findings, error) {
	who, err := r.who, r.identity.err
	f := r.finding(incident.Possible)
	f.Say("No policy of %s allows %s.", who.name(), r.Action)
	switch {
	case len(r.Suspects) > 0:
		return oneOfSuspects(r).FoundDespite(err)
	case len(r.own.Allows) > 0, !r.mayLackAllow(), errors.Is(err, rule.ErrNotApplicable) && !r.lacksAllow():
		return nil, rule.ErrNotApplicable
	case err == nil:
		f.Confidence = noAllowConfidence(r)
		f.citePolicies()
	case r.lacksAllow():
		f.Confidence = incident.Likely
		f.Cite("AWS says the same when an Allow has another resource or an unmet condition, so check those too.")
	case who.component.Lists(r.Action):
		f.Say("The policies of %s may lack %s.", who.name(), r.Action)
	default:
		return nil, err
	}
	if lacks, summary := lagOf(r); lacks != nil {
		f.Summary = summary
		f.catchUp(ctx, lacks)
	} else if len(r.Lacks) > 1 || r.foreseen {
		lacks := withFirst(r.Lacks, r.Action)
		f.Say("No policy of %s allows %s.", who.name(), logtext.List(lacks, 3))
		f.Cite("It lacks: %s.", strings.Join(lacks, ", "))
		f.catchUp(ctx, lacks)
	} else {
		f.grant(ctx, narrowest(ctx, r))
	}
	if c := who.component; c.Lists(r.Action) {
		f.Cite("The reference policy of %s lists that action%s.", c.Name, labelled(" from release ", c.AddedIn(r.Action)))
		f.shareIfKnown(missingActionID, who.Principal, c.ID)
	}
	changesErr := f.offerUndo(ctx)
	return f.FoundDespite(errors.Join(err, changesErr))
}

// oneOfSuspects is for a component's own error that could come from any of several calls.
func oneOfSuspects(r *request) *finding {
	c := r.who.component
	var suspects, lookups, files []string
	for _, action := range r.Suspects {
		suspects = append(suspects, action+labelled(", which is new in ", c.AddedIn(action)))
		_, name := splitAction(action)
		files = append(files, name+".json")
		lookups = append(lookups, awscli.Command(r.who.from.Region, "cloudtrail lookup-events --max-items 50",
			"--lookup-attributes", "AttributeKey=EventName,AttributeValue="+name)+" > "+name+".json")
	}
	f := r.finding(incident.Possible)
	f.Say("The caller's role probably lacks %s.", strings.Join(suspects, ", or else "))
	f.Cite("The step that failed makes each of those calls, and the error does not say which was refused.")
	statements, prose := c.Statements(r.Suspects, r.partition()), "This allows them all."
	f.Advise("Find the denied call in CloudTrail, then update the controller's policy to that of its release.")
	if !c.Known() {
		// Only a controller's reference policy can say that it needs every resource.
		statements = policy.Merge(lo.Map(r.Suspects, func(action string, _ int) policy.Statement {
			resource := lo.Ternary(takesNoResource(action), "*", unknownResource)
			return policy.Statement{Effect: policy.Allow, Action: policy.List{action}, Resource: policy.List{resource}}
		}))
		prose = "Allow only the one that was denied."
		if !lo.EveryBy(r.Suspects, takesNoResource) {
			prose += " Replace " + unknownResource + " with the resource's ARN."
		}
		f.Advise("Find the denied call in CloudTrail, then allow it to the caller.")
	}
	f.Do("Fetch the recent calls in the cluster's region, and diagnose the denied ones.",
		append(lookups, "clustertrail replay --live "+strings.Join(files, " "))...)
	f.Do(prose+labelled(" The whole policy is at ", c.ReferenceURL(r.who.from.Workload.Version)), statementsJSON(statements))
	return f
}

// offerUndo adds the recent changes that took away a policy, or a version of one, that allowed the action.
func (f *finding) offerUndo(ctx context.Context) error {
	r, otherwise := f.r, uncapital(f.Fix.Summary)
	if r.pasted() && !r.foreseen {
		return nil
	}
	changes, err := r.env.Changes(ctx, cmp.Or(r.history.Seen.First, r.env.Now), r.identity.Refs...)
	for _, change := range changes {
		name := lastSegment(change.Policy)
		if kind, detached := strings.CutPrefix(change.Event, "Detach"); detached && policyAllows(ctx, r, change.Policy) {
			kind = strings.ToLower(strings.TrimSuffix(kind, "Policy"))
			f.Cite("%s detached %s, which allows it.", change.By, name)
			f.doFirst("If detaching "+name+" was a mistake, attach it again, and skip the rest.",
				awscli.Global("iam", "attach-"+kind+"-policy", "--"+kind+"-name", change.Resource, "--policy-arn", change.Policy))
		} else if version := replacedVersion(ctx, r, change); version != "" {
			f.Cite("%s replaced the default version of %s, whose %s allows it.", change.By, name, version)
			f.doFirst("If the change to "+name+" was a mistake, go back to "+version+
				", and skip the rest. That undoes all of the change.", setDefaultVersion(change.Policy, version))
		} else {
			continue
		}
		f.Share(missingActionID, r.who.Principal, r.who.component.ID, change.ID)
		f.Advise("Undo the change that took the permission away, if it was a mistake. Otherwise: %s", otherwise)
	}
	return err
}

func policyAllows(ctx context.Context, r *request, policyARN string) bool {
	source, err := r.home().ManagedPolicy(ctx, policyARN)
	return err == nil && covers([]string{r.Action}, readVersion(ctx, r.home(), source.ARN, source.Version))
}

// replacedVersion returns the version that a change displaced, if it allowed the action.
// A new version is taken to follow the one before it; a rollback may have left any.
func replacedVersion(ctx context.Context, r *request, change incident.Change) string {
	if !strings.HasSuffix(change.Event, "PolicyVersion") || change.Policy == r.identity.BoundarySource.ARN {
		return ""
	}
	created := change.Event == "CreatePolicyVersion"
	for _, id := range spareVersions(ctx, r.home(), change.Policy) {
		if created && change.PolicyVersion != "" && versionOrder(id, change.PolicyVersion) >= 0 {
			continue
		}
		if covers([]string{r.Action}, readVersion(ctx, r.home(), change.Policy, id)) {
			return id
		}
		if created {
			break
		}
	}
	return ""
}
