package dns

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/rule"
)

var zoneNotAssociated = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    "dns.private-zone-not-associated",
		Title: "The private zone is not associated with the VPC",
		When: "An OpenShift cluster's private zone lacks the cluster's VPC. Or a log shows a name that only a private zone " +
			"has failing in a VPC that the zone lacks. Route 53 Profiles are not read, so without a disassociation " +
			"or a failed lookup it is only likely.",
		Fix: "Associate the VPC with the zone, and keep Terraform from removing it.",
	},
	Severity: incident.Critical,
	Bites:    incident.AtOnce,
	Reads:    zoneReads,
	Cleared:  "The private zone is associated with the cluster's VPC.",
	Check: check(func(ctx context.Context, c *clusterDNS) (faults []fault, failure error) {
		var checked []string
		examine := func(zones []account.Zone, vpcs []string, lines ...string) {
			if len(zones) == 0 || len(vpcs) == 0 || vpcs[0] == "" || slices.Contains(checked, vpcs[0]) {
				return
			}
			checked = append(checked, vpcs[0])
			var associated []string
			for _, zone := range zones {
				reach, err := c.Reader.ZoneReach(ctx, zone.ID)
				if err != nil {
					return
				}
				associated = append(associated, reach.VPCs...)
			}
			lacking := lo.Without(vpcs, associated...)
			if len(lacking) == 0 {
				return
			}
			f := unassociated(c, zones[0], lacking)
			f.Evidence = append(f.Evidence, lines...)
			f.Cite("Zone %s is associated with %s only.", zones[0].ID, sortedList(associated))
			if len(vpcs) > 1 {
				f.doubt("Several VPCs have a resolver at that address. The zone lacks %s.", sortedList(lacking))
			}
			faults = append(faults, f)
		}
		examine(c.zones.homes, []string{c.VPC})
		if len(faults) == 0 {
			faults = ingressZonesLost(ctx, c)
		}
		for _, l := range c.lookups {
			failure = errors.Join(failure, l.doubt)
			neededInPublic := slices.ContainsFunc(c.needs.answering(l.Name), func(n need) bool {
				return !n.private && (n.required || n.doubt != nil)
			})
			if l.dhcpSet == "" && len(l.inPublic) == 0 && !neededInPublic && c.unread == nil {
				examine(l.inPrivate.zones(), l.vpcs, "No public zone has "+l.Name+".")
			}
		}
		if len(checked)+len(faults) == 0 {
			return nil, cmp.Or(failure, rule.ErrNotApplicable)
		}
		return faults, failure
	}),
}

// ingressZonesLost finds a hosted control plane's second private zone, that of its routes, taken off its VPC by a call.
func ingressZonesLost(ctx context.Context, c *clusterDNS) (faults []fault) {
	if !c.platform.PrivateLink {
		return nil
	}
	routes := filter(c.records.private(), func(r cluster.ZoneRecord) bool {
		return wasInUse(c, r) && len(c.records.named(r.Name)) == 1
	})
	for _, zone := range lo.Without(routes.zones(), c.zones.homes...) {
		if associated, err := c.zones.isAssociated(ctx, zone, c.VPC); !associated && err == nil {
			if f := unassociated(c, zone, []string{c.VPC}); len(f.causes) > 0 {
				faults = append(faults, f)
			}
		}
	}
	return faults
}

func unassociated(c *clusterDNS, zone account.Zone, vpcs []string) fault {
	vpc := vpcs[0]
	f := fault{
		Finding: draft.New(incident.Confirmed, zone.ID),
		symptom: "The cluster's names do not resolve in " + vpc,
		detail:  draft.Capital(zoneLabel(zone)) + " is not associated with " + vpc,
		names:   c.records.in(zone).names(),
		vpcs:    vpcs,
		zoneID:  zone.ID,
		causes: c.history.calls.latest(func(one *call) bool {
			return one.Name == disassociate && one.Zone == zone.ID && one.VPC == vpc
		}),
	}
	f.Summary = f.detail + ", where the lookup was made."
	if vpc == c.VPC {
		f.symptom = ""
		f.Summary = f.detail + ", the cluster's own VPC."
		if slices.Contains(c.zones.homes, zone) {
			f.names = appendNew(f.names, distinct(c.needs, func(n need) string { return n.name })...)
		}
	}
	f.Evidence = append(f.causes.evidence(), f.seenInVPC(c.lookups)...)
	if len(f.Evidence) > 0 {
		f.Summary += " Its names do not resolve there. Peering and transit gateways do not share zones."
	} else {
		// A zone that reaches a VPC through a Profile does not list that VPC.
		f.symptom = "Nodes may be unable to find the API"
		f.Summary += " Its names do not resolve there, unless a Route 53 Profile brings the zone in."
		f.doubt("Route 53 Profiles were not checked, and no event or log shows the VPC losing the zone.")
		f.Do("See whether the VPC has a Profile. If one holds the zone, nothing is wrong:",
			awscli.Command(c.region(), "route53profiles list-profile-associations --resource-id %s", vpc))
	}
	f.Advise("Associate %s with zone %s.", vpc, zone.ID)
	f.Do("Associate the VPC:",
		awscli.Global("route53 associate-vpc-with-hosted-zone --hosted-zone-id %s --vpc %s",
			zone.ID, vpcArgument(c.region(), vpc)))
	f.Do("If Terraform manages the zone, its next run removes the VPC again. List the VPC on the zone, or add this to it:",
		"lifecycle { ignore_changes = [vpc] }")
	return f
}
