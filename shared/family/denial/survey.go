package denial

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/internal/sorted"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/component"
	"clustertrail/shared/incident"
	"clustertrail/shared/rule"
)

// surveyor judges the calls that the pods of a region's clusters will make.
type surveyor struct {
	examination
	scope  rule.Scope
	reader *account.Reader
	// upgraded has the components to upgrade whose role was found.
	upgraded map[string]bool
}

func survey(ctx context.Context, env rule.Env, scope rule.Scope) []incident.Report {
	if !scope.ConcernsKind(incident.IAMRole("", ""), anyUser, incident.IAMPolicy(""), incident.OIDCProvider("", "")) {
		return nil
	}
	s := surveyor{newExamination(env), scope, env.Accounts.In(scope.Account, scope.Region), map[string]bool{}}
	clusters, clustersErr := s.reader.Clusters(ctx)
	byIssuer, rolesErr := trustBindings(ctx, s.reader)
	if env.Earlier != nil {
		// What cannot be read of the account as it is, the survey before the plan reports.
		earlier, _ := trustBindings(ctx, env.Earlier.In(scope.Account, scope.Region))
		keepLostBindings(byIssuer, earlier)
	}
	var reports []incident.Report
	for _, described := range clusters {
		in := cluster.OfEKS(s.reader, described)
		running := described.Status != eks.ClusterStatusDeleting && described.Status != eks.ClusterStatusFailed
		if running && scope.Includes(in) {
			reports = append(reports, s.eksCluster(ctx, described, byIssuer[cluster.IssuerOfEKS(described)])...)
		}
	}
	for _, issuer := range sorted.Keys(byIssuer) {
		reports = append(reports, s.operators(ctx, byIssuer[issuer])...)
	}
	reports = append(reports, s.mintedUsers(ctx)...)
	reports = append(reports, draft.Unlisted("roles", "Roles of controllers and pods", errors.Join(clustersErr, rolesErr))...)
	for _, id := range sorted.Keys(scope.Upgrades) {
		if c := component.ByID(id); c.Known() && !s.upgraded[id] {
			gap := draft.Gap("No role was found for %s. It needs an association, an add-on, "+
				"or a trust policy with its usual service account.", c.Name)
			reports = append(reports, draft.Unlisted("upgrade/"+id, "Upgrade of "+c.Name, gap)...)
		}
	}
	return reports
}

func (s surveyor) eksCluster(ctx context.Context, described eks.Cluster, trusting []binding) []incident.Report {
	in := cluster.OfEKS(s.reader, described)
	bindings, err := clusterBindings(ctx, s.reader, described, trusting)
	reports := draft.Unlisted(in.Key(), "Roles of add-ons and Pod Identity associations", err)
	if err != nil {
		reports[0].Cluster = in
	}
	ipv6 := lo.FromPtr(described.KubernetesNetworkConfig).IpFamily == eks.IpFamilyIpv6
	if err == nil && !ipv6 {
		reports = append(reports, s.cniOnNodeRoles(ctx, in, bindings)...)
	}
	providerSeen := false
	for _, b := range bindings {
		// An application's trust policy says all that is known of it, so one stands for the rest: they share the provider.
		if !b.declared && !b.component().Known() {
			if providerSeen || !s.scope.Concerns(incident.OIDCProvider(cluster.AccountOf(b.role), b.issuer)) {
				continue
			}
			providerSeen = true
		}
		from := cluster.Attribution{Via: b.via, Cluster: in, Region: in.Region}
		for _, report := range s.role(ctx, b, from, ipv6) {
			if b.unsure {
				doubt(&report, err)
			}
			reports = append(reports, report)
		}
	}
	return append(reports, s.autoMode(ctx, described)...)
}

// doubt keeps a warning from counting as proof. The error, if any, is that of a read which could have cleared it.
func doubt(report *incident.Report, err error) {
	for i := range report.Findings {
		report.Findings[i].Confidence = incident.Likely
		rule.Unchecked(&report.Diagnosis, err)
	}
}

// operators judges the roles of OpenShift's operators, which are tied to their cluster as a denial's caller is.
func (s surveyor) operators(ctx context.Context, trusting []binding) []incident.Report {
	var reports []incident.Report
	for _, b := range lo.UniqBy(trusting, func(b binding) string { return b.role + b.component().ID }) {
		if c := b.component(); c.CredentialsRequest == "" && c.HostedPolicy == "" {
			continue
		}
		who, err := trace(ctx, s.Accounts, b.caller(s.reader.Region))
		in := who.from.Cluster
		switch {
		// Roles outlive their cluster, and only its nodes show the infrastructure id.
		case in != nil && in.InfraID != "" && s.scope.Includes(in) && (s.reader.Region == "" || in.Region == s.reader.Region):
			reports = append(reports, s.role(ctx, b, who.from, false)...)
		case err != nil:
			reports = append(reports, draft.Unlisted(b.role, "Role "+lastSegment(b.role), err)...)
		}
	}
	return reports
}

func (b binding) caller(region string) cluster.Caller {
	c := cluster.Caller{Account: cluster.AccountOf(b.role), Region: region, Principal: b.role, Issuer: b.issuer}
	if b.issuer != "" {
		c.Subject = "system:serviceaccount:" + b.namespace + ":" + b.name
	}
	return c
}

// role reports on whether a binding's pods can assume its role, and on whether the role allows what they need.
func (s surveyor) role(ctx context.Context, b binding, from cluster.Attribution, ipv6 bool) []incident.Report {
	c := b.component()
	from.Workload = incident.Workload{Namespace: b.namespace, ServiceAccount: b.name, Component: c.ID}
	from.Workload.Version, _, _ = strings.Cut(b.version, "-")
	who := s.afterUpgrade(caller{b.caller(from.Region), from, c})
	part := strings.Join([]string{from.Cluster.Key(), b.role, b.serviceAccount()}, "|")

	var reports []incident.Report
	if s.scope.Concerns(incident.IAMRole(who.Account, b.role), incident.OIDCProvider(who.Account, b.issuer)) && s.inUse(ctx, b) {
		report := s.judge(ctx, part+"|trust", "Trust of "+who.name()+" in "+b.serviceAccount(), func() *request {
			return s.trustRequest(ctx, who, b)
		})
		if b.lost {
			doubt(&report, nil) // The same change may give the service account the new name.
		}
		reports = append(reports, report)
	}
	if !c.Known() || c.Varies || c.IPv4Only && ipv6 {
		return reports
	}
	who.Principal = cmp.Or(b.target, b.role)
	who.Account = cluster.AccountOf(who.Principal)
	if s.concernsPolicies(ctx, who) && s.inUse(ctx, b) {
		reports = append(reports, s.needs(ctx, part, who))
	}
	return reports
}

// afterUpgrade gives a controller the version that the scope holds it to, if any.
func (s surveyor) afterUpgrade(who caller) caller {
	if version := s.scope.Upgrades[who.component.ID]; version != "" {
		who.from.Workload.Version = version
		s.upgraded[who.component.ID] = true
	}
	return who
}

// needs reports on whether a controller's policies allow what it needs.
func (s surveyor) needs(ctx context.Context, part string, who caller) incident.Report {
	upgrade := s.upgraded[who.component.ID]
	report := s.judge(ctx, part+"|needs", "Permissions of "+who.name()+" for "+who.subject(), func() *request {
		return s.neededRequest(ctx, who, upgrade)
	})
	if upgrade && report.Bites != "" {
		report.Bites = incident.NextUpgrade
	}
	return report
}

// concernsPolicies reads a role's policies only if a policy was written, since only they tell which are the role's.
func (s surveyor) concernsPolicies(ctx context.Context, who caller) bool {
	if s.scope.Concerns(lo.Ternary(who.User() != "", incident.IAMUser, incident.IAMRole)(who.Account, who.Principal)) {
		return true
	}
	if !s.scope.ConcernsKind(incident.IAMPolicy("")) {
		return false
	}
	id := s.identityOf(ctx, who)
	return id.err != nil || s.scope.Concerns(id.Refs...)
}

// inUse is false for a role that only its trust policy ties to the cluster, and that IAM shows to be left over.
// It compares with the cluster's own role, which EKS uses all day, since a snapshot may be old.
func (s surveyor) inUse(ctx context.Context, b binding) bool {
	const leftOverAfter = 30 * day
	if b.declared || b.clusterRole == "" {
		return true
	}
	used := s.lastUsed(ctx, b.role)
	return used.IsZero() || s.lastUsed(ctx, b.clusterRole).Before(used.Add(leftOverAfter))
}

// lastUsed is zero if IAM does not say, or cannot be read.
func (s surveyor) lastUsed(ctx context.Context, roleARN string) time.Time {
	role, _ := s.reader.Role(ctx, lastSegment(roleARN))
	return aws.ToTime(lo.FromPtr(role.RoleLastUsed).LastUsedDate)
}

// judge runs the rules on a call that has yet to be made. With no request, there is nothing that could be refused.
func (s surveyor) judge(ctx context.Context, part, title string, foresee func() *request) incident.Report {
	r := s.assemble(foresee)
	report := incident.Report{Part: part, Diagnosis: diagnose(ctx, r)}
	if len(report.Findings) == 0 {
		report.Verdict = lo.Ternary(len(report.Unchecked) > 0, incident.Unknown, incident.Clear)
		report.Title = title
		return report
	}
	report.Verdict = incident.Failing
	report.Key = incidentKey(r)
	if report.Cause().Rule == providerMissing.ID {
		report.Key = providerMissing.ID + "|" + r.providerARN()
		report.Title = "Pods cannot assume their IAM roles"
		report.Severity = incident.High
	}
	return report
}
