package denial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/sorted"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

// noAllowConfidence rates a finding that no Allow applies: shown by the policies, inferred from the message, or suspected.
func noAllowConfidence(r *request) incident.Confidence {
	noneApplies := r.own.Allows.Apply() == policy.No
	// A key's or role's own policy may have granted what IAM does not.
	// So may any resource's within one account, if it has a policy that could not be read.
	unreadInAccount := !errors.Is(r.guard.err, rule.ErrNotApplicable) && !r.crossesAccounts()
	unseenGrant := r.bare() && r.guard.err != nil && (serviceOf(r.Action) == "kms" || assumes(r.Action) || unreadInAccount)
	actionGuessed := !r.Named && !hasKnownActions(r.Action)
	resourceGuessed := len(r.own.Allows) > 0 && r.Resource != "" && r.asked.Resource != "*" && !arn.IsARN(r.Resource)
	switch {
	case r.Fault == throughKMS && noneApplies && r.guard.key != nil:
		return incident.Likely
	case r.Fault == throughKMS:
		return incident.Possible // KMS's own event says more.
	case noneApplies && !unseenGrant && !actionGuessed && !resourceGuessed:
		return incident.Confirmed
	case noneApplies || r.lacksAllow():
		return incident.Likely
	}
	return incident.Possible
}

var conditionMismatch = denialRule{
	Doc: rule.Doc{
		ID:    "iam.condition-mismatch",
		Title: "The Allow has a condition that the call does not meet",
		When: "An Allow fits the action and the resource, but has a condition that fails, " +
			"or must have failed since AWS refused.",
		Fix: "Add the tag that the condition wants, or correct the condition.",
	},
	Reads: grantReads,
	Check: checkCondition,
}

func checkCondition(ctx context.Context, r *request) (findings, error) {
	fitting := lo.Reject(r.own.Allows, func(m policy.Match, _ int) bool { return m.Resource == policy.No || m.Condition == policy.Yes })
	if !r.mayLackAllow() || len(fitting) == 0 {
		return nil, rule.ErrNotApplicable
	}
	unmet := lo.FlatMap(fitting, func(m policy.Match, _ int) []policy.Condition { return slices.Concat(m.Failed, m.Undecided) })
	keys := sorted.Set(each(unmet, func(c policy.Condition) string { return c.Key }))
	keyNames, first := logtext.List(keys, 3), fitting[0]
	f := r.finding(noAllowConfidence(r))
	f.Say("%s is allowed by %s only under a condition on %s, which this call does not meet.",
		r.Action, policyNames(fitting), keyNames)
	f.citeUnmet(r.asked, fitting)
	f.citePolicies()
	switch {
	case r.who.from.AutoMode && r.who.from.Via == cluster.ControlPlane && f.allowOwnTags(fitting):
		return f.Found()
	case tagsNewResource(r.Action, r.Operation) && !slices.Contains(keys, serviceOf(r.Action)+":CreateAction"):
		f.Cite("AWS authorizes the tags of a new resource separately, at a time when it has none yet.")
		f.grant(ctx, narrowest(ctx, r))
		return f.Found()
	case strings.Contains(strings.Join(keys, " "), "Tag"):
		f.Advise("Add the tag that the condition asks for, or correct the condition.")
		f.Then(addTag(r, first))
	default:
		f.Advise("Make the call meet the condition, or correct the condition.")
		f.Do("See whether the caller can be configured to give " + keyNames + " a value that is allowed.")
	}
	correct := "Or correct the condition in " + first.String() + ", which now reads:"
	if isAWSManaged(r.identity.SourceOf(first)) {
		correct = "AWS manages " + first.Policy + ", so the only other way is a policy of your own with the condition that you want."
	}
	f.Do(correct, first.Statement.JSON())
	f.askIfIntended()
	return f.Found()
}

func policyNames(matches policy.Matches) string {
	return logtext.List(sorted.Set(each(matches, func(m policy.Match) string { return m.Policy })), 3)
}

// addTag gives the command for the commonest case, a group that lacks the autoscaler's tag.
func addTag(r *request, allow policy.Match) incident.Step {
	var tags []map[string]any
	group := groupIn(r.asked.Resource)
	for _, c := range allow.Failed {
		_, key, isTag := strings.Cut(c.Key, ":ResourceTag/")
		if group != "" && isTag && c.Operator == "StringEquals" && len(c.Values) > 0 {
			tags = append(tags, awscli.GroupTag(group, key, c.Values[0], false))
		}
	}
	if len(tags) == 0 {
		return incident.Do("Add what the condition asks for. Set a RequestTag in the caller's configuration, " +
			"and a ResourceTag on the resource.")
	}
	return incident.Do("If the caller should manage this group, tag it.",
		awscli.Command(r.readerOf(r.asked.Resource).Region, "autoscaling create-or-update-tags --tags %s",
			awscli.JSON(tags)))
}

var resourceMismatch = denialRule{
	Doc: rule.Doc{
		ID:    "iam.resource-mismatch",
		Title: "The action is allowed, but on other resources",
		When:  "Some Allow fits the action, and none fits the resource.",
		Fix:   "Add the resource's ARN, or point the caller at one that is allowed.",
	},
	Reads: grantReads,
	Check: checkResource,
}

func checkResource(ctx context.Context, r *request) (findings, error) {
	allows := r.own.Allows
	if !r.mayLackAllow() || len(allows) == 0 || allows.Apply() == policy.Maybe && !r.lacksAllow() {
		return nil, rule.ErrNotApplicable
	}
	statement := narrowest(ctx, r)
	// The new resource gets no more freedom than the others have.
	if statement.Condition == nil {
		statement.Condition = allows[0].Statement.Condition
	}
	f := r.finding(noAllowConfidence(r))
	f.grant(ctx, statement)
	if r.asked.Resource == "*" {
		f.Say("%s is allowed by %s on certain resources, but this call is authorized on all of them (*).",
			r.Action, policyNames(allows))
	} else {
		f.Say("%s is allowed by %s, but not on %s.",
			r.Action, policyNames(allows), cmp.Or(r.Resource, "the resource that was asked for"))
		f.Advise("%s for that resource, or point the caller at one that is allowed.", strings.TrimSuffix(f.Fix.Summary, "."))
	}
	for _, m := range allows {
		f.Cite("%s allows it on %s.", capital(m.String()), resourcesOf(m.Statement))
	}
	f.citePolicies()
	return f.Found()
}
