package dns

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53resolver/types"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/dnsname"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/vpcdns"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var resolverBypassed = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    "dns.resolver-bypassed",
		Title: "The private zone is not asked",
		When: "A Resolver rule on the VPC forwards the zone's own domain, or a narrower one with a cluster's record in it. " +
			"Or a log shows the lookup failing at a server from the VPC's DHCP option set.",
		Fix: "Narrow the rule, or forward the domain from those servers to the VPC's resolver.",
	},
	Bites:   incident.AtOnce,
	Reads:   []string{"route53:GetHostedZone", "route53resolver:ListResolverRule*", "ec2:DescribeVpcs"},
	Cleared: "No Resolver rule forwards the private zone's names.",
	Check: check(func(ctx context.Context, c *clusterDNS) ([]fault, error) {
		views, err := c.privateViews(ctx)
		var faults []fault
		for _, view := range views {
			inForce, _ := c.Reader.ResolverRules(ctx, view.vpc)
			for _, zone := range view.zones {
				faults = append(faults, forwardedAway(c, inForce, view.vpc, zone)...)
			}
		}
		atOwnServer := filter(c.lookups, func(l failedLookup) bool {
			return l.dhcpSet != "" && len(l.inPrivate)+len(l.inPublic) > 0
		})
		for _, l := range lo.UniqBy(atOwnServer, func(l failedLookup) string { return l.Resolver }) {
			faults = append(faults, askedOwnServer(ctx, c, l))
		}
		return faults, err
	}),
}

// namesAskedIn returns the cluster's names in a zone, and those in a log that one of its wildcards answers for.
func namesAskedIn(c *clusterDNS, zone account.Zone) []string {
	held := c.records.in(zone)
	asked := filter(c.lookups, func(l failedLookup) bool { return len(held.answering(l.Name)) > 0 })
	return appendNew(held.names(), distinct(asked, func(l failedLookup) string { return l.Name })...)
}

func domainOf(r types.ResolverRule) string { return dnsname.Canonical(aws.ToString(r.DomainName)) }

// forwarderOf returns the rule that takes a name away from a private zone, or nil.
// The narrowest rule decides. One of the user's beats the one that Resolver makes for a private zone.
func forwarderOf(inForce []types.ResolverRule, name, zoneName string) *types.ResolverRule {
	var best *types.ResolverRule
	for at, r := range inForce {
		if !dnsname.Within(name, domainOf(r)) {
			continue
		}
		if best == nil || len(domainOf(r)) > len(domainOf(*best)) ||
			domainOf(r) == domainOf(*best) && r.RuleType == types.RuleTypeOptionForward {
			best = &inForce[at]
		}
	}
	if best == nil || best.RuleType != types.RuleTypeOptionForward || !dnsname.Within(domainOf(*best), zoneName) {
		return nil
	}
	return best
}

func forwardedAway(c *clusterDNS, inForce []types.ResolverRule, vpc string, zone account.Zone) (faults []fault) {
	asked := namesAskedIn(c, zone)
	for at, r := range inForce {
		names := filter(asked, func(name string) bool { return forwarderOf(inForce, name, zone.Name) == &inForce[at] })
		if len(names) == 0 {
			continue
		}
		id := aws.ToString(r.Id)
		servers := distinct(r.TargetIps, func(t types.TargetAddress) string { return aws.ToString(t.Ip) + aws.ToString(t.Ipv6) })
		f := fault{Finding: draft.New(incident.Confirmed, id), names: names, vpcs: []string{vpc}, zoneID: zone.ID}
		f.detail = fmt.Sprintf("Resolver rule %s forwards %s away from its private zone", id, domainOf(r))
		f.Say("In %s, Resolver rule %s sends lookups under %s to %s, so %s is never asked.",
			vpc, id, domainOf(r), sortedList(servers), zoneLabel(zone))
		f.Cite("Zone %s is associated with %s and holds %s.", zone.ID, vpc, logtext.List(names, 3))
		f.Cite("A forwarding rule for a zone's own name, or for a narrower one, takes priority over the zone.")
		seen := f.seenInVPC(c.lookups)
		f.Evidence = append(f.Evidence, seen...)
		if len(seen) == 0 {
			f.doubt("No failed lookup was seen. If those servers forward the question back to Route 53, the names still resolve.")
		}
		f.Advise("Disassociate rule %s from %s, or narrow it to names that the zone does not hold.", id, vpc)
		f.Do("If nothing in the VPC needs the rule, disassociate it:",
			awscli.Command(c.region(), "route53resolver disassociate-resolver-rule --resolver-rule-id %s --vpc-id %s",
				id, vpc))
		f.Do("Otherwise replace it with rules for only the names that those servers hold. " +
			"Or make them forward " + zone.Name + " to an inbound endpoint of the VPC.")
		faults = append(faults, f)
	}
	return faults
}

func askedOwnServer(ctx context.Context, c *clusterDNS, l failedLookup) fault {
	zone, vpc := slices.Concat(l.inPrivate, l.inPublic)[0].Zone, l.vpcs[0]
	resolver := "the VPC's resolver"
	if described, err := c.Reader.VPC(ctx, vpc); err == nil {
		resolver += ", " + vpcdns.Resolver(described.CidrBlock).String()
	}
	associated, _ := c.zones.isAssociated(ctx, zone, vpc)
	f := fault{Finding: draft.New(draft.ConfirmedIf(associated), l.dhcpSet), vpcs: l.vpcs, zoneID: zone.ID}
	f.names = namesAskedIn(c, zone)
	f.detail = fmt.Sprintf("DNS server %s, from DHCP option set %s, does not know %s", l.Resolver, l.dhcpSet, zone.Name)
	f.Say("DHCP option set %s sends the lookups of %s to %s, which does not answer for %s.",
		l.dhcpSet, vpc, l.Resolver, zoneLabel(zone))
	f.Evidence = []string{l.evidence()}
	f.Cite("%s is a DNS server of DHCP option set %s, which %s uses.", l.Resolver, l.dhcpSet, vpc)
	f.Cite("Zone %s has a record for the name.", zone.ID)
	f.Advise("Make %s forward %s to the VPC's resolver, or use AmazonProvidedDNS.", l.Resolver, zone.Name)
	f.Do(fmt.Sprintf("On %s, forward %s to %s. A server outside the VPC must forward to an inbound Resolver endpoint.",
		l.Resolver, zone.Name, resolver))
	f.Do("Or give the VPC a DHCP option set whose domain-name-servers is AmazonProvidedDNS, " +
		"and forward your own domains with Resolver rules.")
	return f
}
