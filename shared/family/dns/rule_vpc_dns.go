package dns

import (
	"context"

	"clustertrail/internal/draft"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/vpcdns"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var vpcDNSDisabled = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    "dns.vpc-dns-disabled",
		Title: "DNS is switched off in the VPC",
		When: "The cluster has records in a private zone of its VPC, " +
			"and the VPC's enableDnsSupport or enableDnsHostnames is false.",
		Fix: "Switch the attribute on.",
	},
	Severity: incident.Critical,
	Bites:    incident.AtOnce,
	Reads:    []string{"route53:GetHostedZone", "ec2:DescribeVpcAttribute"},
	Cleared:  "The VPC has DNS support and DNS hostnames on.",
	Check: check(func(ctx context.Context, c *clusterDNS) ([]fault, error) {
		views, err := c.privateViews(ctx)
		var faults []fault
		for _, view := range views {
			off := filter([]vpcdns.Attribute{vpcdns.Support, vpcdns.Hostnames}, func(attribute vpcdns.Attribute) bool {
				isOff, _ := attribute.IsOff(ctx, c.Reader, view.vpc) // The runner lists a read that fails.
				return isOff
			})
			if len(off) > 0 {
				faults = append(faults, switchedOff(c, view, off))
			}
		}
		return faults, err
	}),
}

func switchedOff(c *clusterDNS, view privateView, off []vpcdns.Attribute) fault {
	names := distinct(off, func(attribute vpcdns.Attribute) string { return string(attribute.Name) })
	f := fault{Finding: draft.New(incident.Confirmed, view.vpc), vpcs: []string{view.vpc}, zoneID: view.zones[0].ID}
	f.detail = withVerb(names, "is", "are") + " off in " + view.vpc
	for _, attribute := range off {
		name := string(attribute.Name)
		f.Cite("%s of %s is false.", name, view.vpc)
		f.Ties.Explains = append(f.Ties.Explains, incident.VPCAttribute(view.vpc, name))
		f.Do("Switch "+name+" on:", attribute.TurnOn(c.region(), view.vpc))
	}
	for _, zone := range view.zones {
		f.names = appendNew(f.names, c.records.in(zone).names()...)
		f.Cite("%s is associated with it, and holds the cluster's records.", draft.Capital(zoneLabel(zone)))
	}
	if len(f.names) == 0 {
		f.names = []string{view.zones[0].Name}
	}
	f.Say("%s, so %s does not answer there. A private zone needs both enableDnsSupport and enableDnsHostnames.",
		f.detail, zoneLabel(view.zones[0]))
	f.Evidence = append(f.Evidence, f.seenInVPC(c.lookups)...)
	f.Blame(incident.EC2Resource(view.vpc))
	f.Advise("Switch %s on in %s.", logtext.List(names, 2), view.vpc)
	return f
}
