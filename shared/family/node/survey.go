package node

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/nodespec"
	"clustertrail/shared/internal/platform"
	"clustertrail/shared/internal/principal"
	"clustertrail/shared/internal/routes"
	"clustertrail/shared/rule"
)

// Any resource of a kind, for rule.Scope.ConcernsKind.
var (
	anyEC2Resource = incident.EC2Resource("")
	anyPolicy      = incident.IAMPolicy("")
	anyOfARole     = []incident.Ref{
		anyPolicy, incident.IAMRole("", ""), incident.InstanceProfile("", ""), incident.AccessEntry("", "", "", ""),
	}
	anyOfAPool = []incident.Ref{
		anyEC2Resource, incident.VPCEndpoints("", ""), incident.EKSCluster("", "", ""),
		incident.AutoScalingGroup("", "", ""), incident.LaunchTemplateName("", "", ""), incident.RouteAssociations("", ""),
	}
)

// survey reports the running instances that have not joined, and warns of each pool whose next node would not.
func survey(ctx context.Context, env rule.Env, scope rule.Scope) []incident.Report {
	if !scope.ConcernsKind(anyOfAPool...) && !scope.ConcernsKind(anyOfARole...) {
		return nil
	}
	r := env.Accounts.In(scope.Account, scope.Region)
	launchers, err := nodespec.Inventory(ctx, r, scope)
	reports := draft.Unlisted("inventory", "The list of groups and instances", err)
	for _, inCluster := range lo.PartitionBy(launchers, func(l *nodespec.Launcher) string { return l.Cluster.Key() }) {
		view := &clusterView{env: env, r: r, cluster: inCluster[0].Cluster}
		var incidents []incident.Report
		if len(scope.Written) == 0 {
			incidents = view.surveyRunning(ctx, inCluster)
		}
		reports = append(reports, incidents...)
		for _, l := range inCluster {
			if l.Launches() && view.concerns(ctx, scope, l) {
				next := view.surveyNext(ctx, scope, l, inCluster)
				reports = append(reports, slices.DeleteFunc(next, func(w incident.Report) bool { return repeats(w, incidents) })...)
			}
		}
	}
	nodespec.NameGroups(reports)
	return reports
}

// repeats reports whether a warning's cause has already made nodes fail.
func repeats(warning incident.Report, incidents []incident.Report) bool {
	return warning.Bites != "" && slices.ContainsFunc(incidents, func(failure incident.Report) bool {
		return failure.Key == warning.Key || lo.Some(failure.Cause().Ties.Shares, warning.Cause().Ties.Shares)
	})
}

// surveyRunning reports only the instances that were seen not to join. A fault in the account proves nothing
// about the others, which may have joined before it.
func (c *clusterView) surveyRunning(ctx context.Context, launchers []*nodespec.Launcher) []incident.Report {
	var members []*member
	for _, l := range launchers {
		for _, s := range l.Instances {
			m := &member{spec: s, report: l.Report(s.Instance), surveyed: true}
			m.State = state{Instance: s.Instance, Started: s.Launched}
			members = append(members, m)
		}
	}
	if len(members) == 0 {
		return nil
	}
	c.readVerdicts(ctx, members)
	summary := incident.Report{Part: c.cluster.Key() + " running", Verdict: incident.Clear}
	summary.Title = "Whether the running instances have joined"
	summary.Cluster = c.cluster
	for _, inPool := range lo.PartitionBy(c.overdue(ctx, members), (*member).pool) {
		// Where joining cannot be seen, the newest instance's console and sign-in may still show a failure.
		newest := inPool[len(inPool)-1]
		c.diagnose(ctx, lo.Filter(inPool, func(m *member, _ int) bool {
			return (m.verdict.failed() || m == newest) && c.isNode(ctx, m.spec)
		}))
		for _, m := range lo.Filter(inPool, func(m *member, _ int) bool { return m.verdict.state == unknown }) {
			summary.Verdict = incident.Unknown
			rule.Unchecked(&summary.Diagnosis, m.verdict.unread)
		}
	}

	var reports []incident.Report
	failing := false
	for _, m := range members {
		if m.report.Verdict == incident.Failing || m.report.Verdict == incident.Clear {
			m.report.Unit = "instance"
			reports = append(reports, m.report)
		}
		failing = failing || m.report.Verdict == incident.Failing
	}
	if failing {
		return reports
	}
	return append(reports, summary)
}

func (c *clusterView) isNode(ctx context.Context, s spec) bool {
	return c.target(s).ownedByCluster() || c.booted(ctx, s).meantToJoin()
}

// anyProxy finds a proxy that is set for the whole cluster, and shows only in the user data of its newer pools.
func (c *clusterView) anyProxy(ctx context.Context, launchers []*nodespec.Launcher) bool {
	return slices.ContainsFunc(launchers, func(l *nodespec.Launcher) bool {
		newest, runs := lo.Last(l.Instances)
		return runs && c.booted(ctx, newest).data.Proxy
	})
}

func (c *clusterView) surveyNext(
	ctx context.Context, scope rule.Scope, l *nodespec.Launcher, all []*nodespec.Launcher,
) []incident.Report {
	specs, unread := l.Next(ctx, c.r)
	targets := map[string]*target{}
	for _, s := range specs {
		t := &target{clusterView: c, spec: s, scope: scope}
		t.readUserData(ctx, lo.Compact([]string{s.Model})...)
		if s.Auxiliary(c.cluster) || !t.ownedByCluster() && !t.meantToJoin() && t.dataErr == nil {
			return nil
		}
		t.data.Proxy = t.data.Proxy || !t.Platform.EKSAPI && c.anyProxy(ctx, all)
		if t.data.Windows && t.Platform.EKSAPI {
			t.Platform = platform.Windows
		}
		t.bootProven = slices.ContainsFunc(l.Instances, func(i spec) bool {
			return i.Template.ID == s.Template.ID && i.Template.Version == l.Version(ctx, c.r) && c.hasJoined(ctx, i)
		})
		t.forerunners = l.Instances
		targets[s.Subnet] = t
		unread = errors.Join(unread, t.dataErr)
	}

	described, err := c.eks(ctx)
	publicOnly := err == nil && !described.ResourcesVpcConfig.EndpointPrivateAccess
	title := "Whether the next node of " + l.String() + " will join"
	reports := nodespec.Forecast(ctx, c.env, l, title, causes, targets, unread)
	for n := range reports {
		warning := &reports[n]
		if warning.Bites == "" {
			continue
		}
		warning.Title = "New nodes will not join"
		warning.Detail = detail(warning.Cause())
		warning.Severity = incident.High
		switch {
		case warning.Cause().Rule == versionSkew.ID:
			warning.Title = "Nodes will not survive the upgrade"
			warning.Severity = incident.Medium
		case !specs[0].Platform.Instances:
			warning.Title = "New Fargate pods will not start"
		case len(l.Instances) == 0:
			warning.Bites = incident.NextLaunch
		case warning.Cause().Rule == noRoute.ID && publicOnly:
			warning.Bites = incident.AtOnce
		}
	}
	return reports
}

// untried names the template or the group, if it gives a next node something that the rule depends on and that no
// running instance has. Otherwise the fault is not theirs.
func (t *target) untried(ruleID string) []incident.Ref {
	tried := func(same func(spec) bool) bool { return !t.isNext() || slices.ContainsFunc(t.forerunners, same) }
	switch ruleID {
	case policyMissingID, notMappedID:
		if !tried(func(i spec) bool { return i.Profile == t.Profile }) {
			return t.LaunchRefs(t.r)
		}
		return nil
	case securityGroupID:
		if !tried(func(i spec) bool { return slices.Equal(i.SecurityGroups, t.SecurityGroups) }) {
			return t.LaunchRefs(t.r)
		}
	}
	if group := t.Pool.Group(); group != "" && !tried(func(i spec) bool { return i.Subnet == t.Subnet }) {
		return []incident.Ref{incident.AutoScalingGroup(t.r.Account, t.r.Region, group)}
	}
	return nil
}

// rollbackSteps lead back to the template version of the pool's newest node that joined, if there is one.
func (t *target) rollbackSteps(ctx context.Context) []incident.Step {
	good, _, found := lo.FindLastIndexOf(t.forerunners, func(i spec) bool {
		return i.Template.ID == t.Template.ID && i.Template.Version != "" && t.hasJoined(ctx, i)
	})
	if !found || t.Nodegroup() != "" {
		return nil
	}
	prose := "Or go back to version " + good.Template.Version + " of the template, from which " + good.Instance + " joined."
	if t.Template.Version != "" && t.Template.Version != "$Default" {
		return []incident.Step{incident.Do(prose)}
	}
	const modify = "ec2 modify-launch-template --launch-template-id %s --default-version %s"
	return []incident.Step{incident.Do(prose, t.aws(modify, t.Template.ID, good.Template.Version))}
}

// concerns reports whether the pool's next node depends on anything that was written. It reads as little as it can.
func (c *clusterView) concerns(ctx context.Context, scope rule.Scope, l *nodespec.Launcher) bool {
	if scope.Concerns(c.clusterRef()) {
		return true
	}
	specs, err := l.Outline(ctx, c.r)
	if err != nil {
		return true // The survey says what could not be read.
	}
	return slices.ContainsFunc(specs, func(s spec) bool {
		t := &target{clusterView: c, spec: s, scope: scope}
		return scope.Concerns(s.LaunchRefs(c.r)...) || scope.Concerns(incident.VPCEndpoints(c.r.Account, c.r.Region)) ||
			scope.Concerns(t.associationsRef()) && t.usesMainTable(ctx) ||
			scope.ConcernsKind(anyEC2Resource) && t.networkWritten(ctx) ||
			scope.ConcernsKind(anyOfARole...) && t.roleWritten(ctx)
	})
}

// networkWritten is true as well where a read failed, so that a write is never passed over unseen.
func (t *target) networkWritten(ctx context.Context) bool {
	described, _ := t.eks(ctx) // The inventory reports the failure.
	ids := slices.Concat([]string{t.VPC, t.Subnet}, controlPlaneGroups(described.ResourcesVpcConfig), t.SecurityGroups)
	if t.scope.Concerns(nodespec.EC2Refs(ids...)...) {
		return true
	}
	tables, tablesErr := t.r.RouteTables(ctx, "vpc-id", t.VPC)
	for _, described := range tables {
		table := routes.Read(described)
		ids = append(ids, table.ID)
		for _, route := range table.Routes {
			ids = append(ids, route.Target)
		}
	}
	acls, aclsErr := t.r.NetworkACLs(ctx, "vpc-id", t.VPC)
	for _, acl := range acls {
		ids = append(ids, aws.ToString(acl.NetworkAclId))
	}
	endpoints, _ := t.r.VPCEndpoints(ctx, "vpc-id", t.VPC) // A shared VPC never lists them.
	for _, endpoint := range endpoints {
		ids = append(append(ids, aws.ToString(endpoint.VpcEndpointId)), groupsOf(endpoint)...)
	}
	for _, d := range t.bootstrapServers(ctx) {
		ids = append(ids, d.groups...)
	}
	return tablesErr != nil || aclsErr != nil || t.scope.Concerns(nodespec.EC2Refs(ids...)...)
}

func (t *target) roleWritten(ctx context.Context) bool {
	role, err := t.role(ctx)
	if err != nil {
		return errors.Is(err, errNoRole) || optional(err) != nil
	}
	written := t.scope.Concerns(t.roleRef(role.name), t.entryRef(role.name))
	if written || !t.scope.ConcernsKind(anyPolicy) {
		return written
	}
	identity, err := principal.OfRole(ctx, t.r, t.r.Account, role.name)
	return err != nil || t.scope.Concerns(identity.Refs...)
}
