package denial

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"clustertrail/internal/awscli"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

var (
	scpDeny = organizationRule("iam.scp-deny", serviceControlPolicy)
	rcpDeny = organizationRule("iam.rcp-deny", resourceControlPolicy)
)

func organizationRule(id, kind string) denialRule {
	return denialRule{
		Doc: rule.Doc{
			ID:    id,
			Title: "A " + kind + " forbids the call",
			When:  "The message names a " + kind + ". Its statement is shown where the policy can be read.",
			Fix:   "Make the request comply, or ask the organization's administrator to change the policy.",
		},
		Reads: []string{"organizations:*"},
		Check: func(ctx context.Context, r *request) (findings, error) {
			if r.PolicyType != kind {
				return nil, rule.ErrNotApplicable
			}
			return checkOrganization(ctx, r, id)
		},
	}
}

func checkOrganization(ctx context.Context, r *request, ruleID string) (findings, error) {
	f, culprit := r.finding(incident.Confirmed), r.PolicyARN
	f.Cite("The message names %s.", cmp.Or(culprit, "no policy"))
	levels, err := controlLevels(ctx, r)
	for _, level := range levels {
		culprit = cmp.Or(culprit, level.denier)
		f.citeDenies(level.Result)
		if level.needsAllow && level.Allows.Apply() == policy.No {
			f.Cite("No policy attached to %s allows it. Every level above an account must.", level.target)
		}
	}
	id := lastSegment(culprit)
	f.Say("The organization's %s%s forbids %s%s.", r.PolicyType, labelled(" ", id), r.action(), labelled(" in ", r.who.Region))
	f.shareIfKnown(ruleID, culprit)
	f.Advise("Make the request comply, or ask the organization's administrator to change the policy. No Allow in this account helps.")
	f.Do("See whether the request can comply. Such policies usually demand a tag, an instance type, encryption or a region.")
	const ask = "If it cannot, give the administrator the action, the principal and the region. "
	if id == "" {
		f.Do(ask + "The policy may be attached to the account, to a unit above it, or to the root.")
	} else {
		f.Do(ask+"They can read the policy in the management account.",
			awscli.Global("organizations describe-policy --policy-id %s", id))
	}
	return f.FoundDespite(err)
}

// controlLevel is the answer of the control policies of an account, an organizational unit or the root.
type controlLevel struct {
	policy.Result
	target     string
	needsAllow bool
	// denier is the ARN of a policy that surely denies the call.
	denier string
}

// controlLevels evaluates all the policies of the kind that the message names or, failing that, the one that it names.
func controlLevels(ctx context.Context, r *request) ([]controlLevel, error) {
	kind, reader := types.PolicyTypeServiceControlPolicy, r.home()
	if r.PolicyType == resourceControlPolicy {
		kind = types.PolicyTypeResourceControlPolicy
		reader = r.env.Accounts.In(cmp.Or(r.resourceOwner(), r.who.Account), r.who.Region)
	}
	attached, err := reader.OrganizationPolicies(ctx, kind)
	whole := len(attached) > 0
	if !whole && r.PolicyARN != "" {
		var named account.Policy
		named, err = reader.OrganizationPolicy(ctx, lastSegment(r.PolicyARN))
		attached = []account.OrganizationLevel{{Policies: []account.Policy{named}}}
	}
	if err != nil {
		return nil, err
	}
	var levels []controlLevel
	for _, one := range attached {
		level := controlLevel{target: one.Target, needsAllow: whole && r.PolicyType == serviceControlPolicy}
		for _, source := range one.Policies {
			document, err := policy.Parse(source.Name, source.Document)
			if err != nil {
				return nil, err
			}
			result := policy.Evaluate(r.asked, document)
			level.Allows = append(level.Allows, result.Allows...)
			level.Denies = append(level.Denies, result.Denies...)
			if result.Denies.Apply() == policy.Yes {
				level.denier = source.ARN
			}
		}
		levels = append(levels, level)
	}
	return levels, nil
}

func organizationAllows(ctx context.Context, r *request) bool {
	levels, _ := controlLevels(ctx, r) // A failed read gives no levels.
	refuses := func(level controlLevel) bool {
		return level.Denies.Apply() != policy.No || level.needsAllow && level.Allows.Apply() != policy.Yes
	}
	return len(levels) > 0 && !slices.ContainsFunc(levels, refuses) && r.allowed() != policy.No
}
