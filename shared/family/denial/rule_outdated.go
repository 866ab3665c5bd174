package denial

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/component"
	"clustertrail/shared/internal/principal"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

var policyOutdated = denialRule{
	Doc: rule.Doc{
		ID:    "iam.policy-outdated",
		Title: "The policy is that of an earlier release",
		When: "After iam.missing-action: the version's reference policy has the action, " +
			"and the principal has all the actions of an earlier release.",
		Fix:     "That version's reference policy, or a stored version of the policy that has every action it lacks.",
		Follows: missingActionID,
	},
	Reads: grantReads,
	Check: checkOutdated,
}

func checkOutdated(ctx context.Context, r *request) (findings, error) {
	lacks, _ := lagOf(r)
	if lacks == nil {
		return nil, rule.ErrNotApplicable
	}
	who, version := r.who, r.who.from.Workload.Version
	f := r.finding(draft.ConfirmedIf(!who.component.BuildVersion))
	f.Say("The policy is %s behind %s.", logtext.Count(len(lacks), "action"), version)
	f.Cite("%s lists these, which %s lacks: %s.", version, who.name(), strings.Join(lacks, ", "))
	if len(lacks) > 1 {
		f.Cite("A reference policy also lists the actions of optional features.")
	}
	if who.component.BuildVersion {
		f.Cite("The version is the component's build, which is usually the cluster's release.")
	}
	if who.isOperator() {
		f.renewOperator()
		f.Fix.Steps = nil // The finding before this one has them.
		return f.Found()
	}
	if target, stored := storedVersion(ctx, r, lacks); stored != "" {
		f.Cite("Version %s of %s has them, but the default is %s.", stored, target.Name, target.Version)
	}
	f.Advise("Compare the policy with the component's reference policy at each upgrade.")
	if address := who.component.ReferenceURL(version); address != "" {
		f.Do("That of " + version + " is at " + address)
	}
	return f.Found()
}

// lagOf returns what the caller lacks, with the request's action first, if its policies are those of an earlier release.
func lagOf(r *request) (lacks []string, summary string) {
	c, version, policies := r.who.component, r.who.from.Workload.Version, r.identity.Policies
	actionsOf := c.Actions
	lacks = lacking(actionsOf(version), policies...)
	// Ahead of a failure, a feature that the role does without is no reason to think it wrong.
	if r.foreseen && version != "" {
		actionsOf = func(release string) []string { return c.Needs(release, false, r.identity.mayAllow) }
		lacks = r.Lacks
	}
	if r.identity.err != nil || !component.Covers(lacks, r.Action) {
		return nil, ""
	}
	lacks = withFirst(lacks, r.Action)
	for i := len(c.Releases) - 1; i > 0; i-- {
		next, previous := c.Releases[i].Version, c.Releases[i-1].Version
		if component.Compare(next, version) > 0 || !covers(actionsOf(previous), policies...) {
			continue
		}
		holder := capital(r.who.name()) + " has"
		if target, found := r.identity.editable(c); found {
			holder = target.Name + " is"
		}
		return lacks, fmt.Sprintf("%s the policy of a release before %s; %s %s also needs %s.",
			holder, next, c.Name, version, logtext.List(lacks, 2))
	}
	return nil, ""
}

// withFirst moves one of the names to the front.
func withFirst(names []string, first string) []string {
	rest := lo.Reject(names, func(name string, _ int) bool { return strings.EqualFold(name, first) })
	return append([]string{first}, rest...)
}

// catchUp is the fix that gives the principal every action that it lacks. The first is the request's.
func (f *finding) catchUp(ctx context.Context, lacks []string) {
	r := f.r
	statements := r.who.component.Statements(lacks, r.partition())
	// A denial shows the resource, which the reference policy may not cover.
	if len(r.Lacks) == 0 {
		statements = r.who.component.Statements(lacks[1:], r.partition())
		statements = policy.Merge(slices.Insert(statements, 0, narrowest(ctx, r)))
	}
	if f.grantElsewhere(statements) {
		return
	}
	target, stored := storedVersion(ctx, r, lacks)
	if stored == "" {
		f.grant(ctx, statements...)
		return
	}
	f.Advise("Make %s the default version of %s: it has what is missing.", stored, target.Name)
	f.Do("Switch to it. That drops whatever only "+target.Version+" has."+policySharers(ctx, r, target),
		setDefaultVersion(target.ARN, stored))
	f.verify(statements[0])
}

// storedVersion finds a version of the component's policy that has the lacking actions, and all that it needs besides.
func storedVersion(ctx context.Context, r *request, lacks []string) (target account.Policy, version string) {
	target, found := r.identity.editable(r.who.component)
	if !found {
		return target, ""
	}
	needed := slices.Concat(lacks, r.who.component.Actions(r.who.from.Workload.Version))
	others := lo.Reject(r.identity.Policies, func(d policy.Document, _ int) bool { return d.Name == principal.Label(target) })
	version, _ = lo.Find(spareVersions(ctx, r.home(), target.ARN), func(id string) bool {
		return covers(needed, append(others, readVersion(ctx, r.home(), target.ARN, id))...)
	})
	return target, version
}
