package dns

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/dnsname"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var zoneNotDelegated = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    "dns.zone-not-delegated",
		Title: "Nothing delegates to the public zone",
		When:  "A public zone holds the cluster's records, and public DNS answers NXDOMAIN, or no name servers, for its name.",
		Fix:   "Give the zone's name servers to the registrar, or put them in the parent zone.",
	},
	Bites:   incident.AtOnce,
	Reads:   zoneReads,
	Cleared: "Public DNS knows the public zone's domain.",
	Check: checkDelegations(func(ctx context.Context, c *clusterDNS, d delegation) (fault, bool) {
		if d.public.Rcode != account.NXDomain && (d.public.Rcode != account.NoError || len(d.public.Values) > 0) {
			return fault{}, false
		}
		said := "answers NXDOMAIN for " + d.zone.Name
		if d.public.Rcode == account.NoError {
			said = "has no name servers for " + d.zone.Name
		}
		f := d.fault(c, "Public DNS "+said+".")
		f.detail = "Nothing delegates " + d.zone.Name + " to its hosted zone " + d.zone.ID
		f.Summary += "public DNS " + said + ". Creating a zone neither registers nor delegates a domain."
		return f, !isServedElsewhere(ctx, c, d.zone, &f)
	}),
}

var nsMismatch = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    "dns.ns-mismatch",
		Title: "The domain is delegated to other name servers",
		When: "A public zone holds the cluster's records, and public DNS or the parent zone names none of its servers. " +
			"SERVFAIL alone makes it likely. Or the zone delegates the cluster's domain to servers that lack its names.",
		Fix: "Delegate to this zone's servers, or move the records to the zone that is delegated to.",
	},
	Bites:   incident.AtOnce,
	Reads:   zoneReads,
	Cleared: "No delegation leads to other name servers.",
	Check: checkDelegations(func(ctx context.Context, c *clusterDNS, d delegation) (fault, bool) {
		var f fault
		var others []string
		switch {
		case len(d.servers) == 0:
			return f, false
		case len(d.public.Values) > 0 && !lo.Some(d.public.Values, d.servers):
			others = d.public.Values
			f = d.fault(c, "Public DNS gives its name servers as "+sortedList(others)+".")
			if !strings.Contains(others[0], "awsdns") && resolves(ctx, c, f.names[0]) {
				f.Confidence = incident.Likely // White-label name servers are the zone's own under other names.
			}
		case len(d.inParent) > 0 && !lo.Some(d.inParent, d.servers):
			others = d.inParent
			f = d.fault(c, "Its NS record in "+zoneLabel(d.parent)+" names "+sortedList(others)+".")
			if len(d.public.Values) > 0 {
				f.Confidence = incident.Likely // Resolvers still have the right servers, for as long as they cache them.
			}
		case d.public.Rcode == account.ServFail:
			f = d.fault(c, "Public DNS answers SERVFAIL for "+d.zone.Name+".")
			f.Confidence = incident.Likely
		default:
			return delegatedAway(ctx, c, d.zone)
		}
		f.detail = d.zone.Name + " is not delegated to the servers of its hosted zone " + d.zone.ID
		if len(others) == 0 {
			f.Summary += "public DNS answers SERVFAIL for it. A zone that is created again gets new name servers, " +
				"while the delegation still names the old ones. Broken DNSSEC looks the same."
			return f, true
		}
		f.Summary += "the domain is delegated to other name servers."
		if twin, found := twinServedBy(ctx, c, d.zone, others); found {
			f.Say("Two public zones are named %s. "+
				"The cluster's records are in %s, but the domain is delegated to %s.",
				d.zone.Name, d.zone.ID, twin.ID)
			f.Fix = d.moveTo(c, twin)
		}
		return f, !isServedElsewhere(ctx, c, d.zone, &f)
	}),
}

// delegatedAway finds the cluster's records under an NS record of their own zone, which never answers with them.
func delegatedAway(ctx context.Context, c *clusterDNS, zone account.Zone) (fault, bool) {
	if c.Domain == zone.Name || !dnsname.Within(c.Domain, zone.Name) {
		return fault{}, false
	}
	servers, _ := c.zones.nameServersIn(ctx, zone, c.Domain) // The cluster's records came with the same read.
	names := filter(c.records.in(zone).names(), func(name string) bool {
		return dnsname.Within(name, c.Domain) && len(c.records.public().named(name).zones()) == 1
	})
	if len(servers) == 0 || !slices.Contains(names, cluster.API+c.Domain) {
		return fault{}, false
	}
	if answer, _ := c.Reader.PublicDNS(ctx, cluster.API+c.Domain, "A"); answer.Rcode != account.NXDomain {
		return fault{}, false
	}
	f := fault{Finding: draft.New(incident.Confirmed, zone.ID), names: names, public: true, zoneID: zone.ID}
	f.causes = callsOf(filter(c.history.changes, func(r *recordChange) bool { return r.Type == "NS" && r.Name == c.Domain })).
		latest((*call).succeeded)
	f.detail = c.Domain + " is delegated to name servers that lack the cluster's records"
	f.Say("%s holds %s, but delegates %s to other name servers. It never answers with records below a delegation.",
		draft.Capital(zoneLabel(zone)), logtext.List(names, 2), c.Domain)
	f.Cite("Its NS record for %s names %s.", c.Domain, sortedList(servers))
	f.Cite("Public DNS answers NXDOMAIN for %s.", cluster.API+c.Domain)
	f.Evidence = append(f.Evidence, f.causes.evidence()...)
	f.Advise("Copy the records into the zone that those servers have, or delete the NS record for %s from zone %s.", c.Domain, zone.ID)
	return f, true
}

// delegation is how the internet gets to a public zone. What could not be read is empty.
type delegation struct {
	zone account.Zone
	// servers are the zone's delegation set.
	servers []string
	public  account.DNSAnswer
	// parent is the nearest public zone of the account above it, if any, and inParent its NS record for the zone.
	parent    account.Zone
	inParent  []string
	parentErr error
}

// checkDelegations makes a Check of a function that judges each public zone with the cluster's records.
func checkDelegations(
	judge func(context.Context, *clusterDNS, delegation) (fault, bool),
) func(context.Context, *clusterDNS) ([]incident.Finding, error) {
	return check(func(ctx context.Context, c *clusterDNS) (faults []fault, failure error) {
		public := filter(c.records.public().zones(), func(zone account.Zone) bool { return !isMisnamed(zone.Name) })
		if len(public) == 0 {
			return nil, rule.ErrNotApplicable
		}
		for _, zone := range public {
			d := readDelegation(ctx, c, zone)
			failure = errors.Join(failure, d.parentErr)
			if f, found := judge(ctx, c, d); found {
				faults = append(faults, f)
			}
		}
		return faults, failure
	})
}

func readDelegation(ctx context.Context, c *clusterDNS, zone account.Zone) delegation {
	reach, _ := c.Reader.ZoneReach(ctx, zone.ID)
	public, _ := c.Reader.PublicDNS(ctx, zone.Name, "NS")
	d := delegation{zone: zone, servers: reach.NameServers, public: public}
	_, above := dnsname.Split(zone.Name)
	for _, parent := range c.zones.Covering(above, false) {
		// Of several parents of one name, only the one that is delegated to counts.
		if delegated, err := isDelegatedTo(ctx, c, parent); delegated || err != nil {
			d.parent = parent
			d.inParent, d.parentErr = c.zones.nameServersIn(ctx, parent, zone.Name)
			break
		}
	}
	return d
}

func isDelegatedTo(ctx context.Context, c *clusterDNS, zone account.Zone) (bool, error) {
	answer, err := c.Reader.PublicDNS(ctx, zone.Name, "NS")
	if err != nil {
		return false, err
	}
	reach, err := c.Reader.ZoneReach(ctx, zone.ID)
	return lo.Some(answer.Values, reach.NameServers), err
}

func resolves(ctx context.Context, c *clusterDNS, name string) bool {
	answer, _ := c.Reader.PublicDNS(ctx, name, "A")
	return len(answer.Values) > 0
}

// isServedElsewhere reports whether a zone that is delegated to has all the names of a fault.
// Where a failed read leaves that open, the fault becomes only likely.
func isServedElsewhere(ctx context.Context, c *clusterDNS, zone account.Zone, f *fault) bool {
	for _, other := range c.zones.Covering(f.names[0], false) {
		if other == zone {
			continue
		}
		_, unread := c.zones.Named(ctx, other, f.names[0])
		hasAll := !slices.ContainsFunc(f.names, func(name string) bool { return len(c.records.in(other).answering(name)) == 0 })
		if !hasAll && unread == nil {
			continue
		}
		delegated, err := isDelegatedTo(ctx, c, other)
		if delegated && hasAll {
			return true
		}
		if delegated || err != nil {
			f.doubt("%s may answer for these names. It could not be checked.", draft.Capital(zoneLabel(other)))
		}
	}
	return false
}

func twinServedBy(ctx context.Context, c *clusterDNS, zone account.Zone, servers []string) (account.Zone, bool) {
	for _, twin := range c.zones.Covering(zone.Name, false) {
		if twin.Name != zone.Name || twin == zone {
			continue
		}
		if reach, _ := c.Reader.ZoneReach(ctx, twin.ID); lo.Some(reach.NameServers, servers) {
			return twin, true
		}
	}
	return account.Zone{}, false
}

// fault starts the fault of a zone that the internet does not reach. Its summary is to be completed.
func (d delegation) fault(c *clusterDNS, said string) fault {
	f := fault{Finding: draft.New(incident.Confirmed, d.zone.ID), public: true, zoneID: d.zone.ID}
	f.names = c.records.in(d.zone).names()
	changed := callsOf(filter(c.history.changes, func(r *recordChange) bool { return r.Type == "NS" && r.Name == d.zone.Name }))
	causes := appendNew(changed.latest((*call).succeeded), c.history.calls.onZone(d.zone.ID, createZone)...)
	f.causes = filter(causes, func(one *call) bool { return len(c.standing) > 0 || c.history.isRecent(one) })
	f.Say("%s holds %s, but ", draft.Capital(zoneLabel(d.zone)), logtext.List(f.names, 2))
	f.Evidence = []string{said}
	if len(d.servers) > 0 {
		f.Cite("The name servers of zone %s are %s.", d.zone.ID, sortedList(d.servers))
	}
	if d.parent.ID != "" && d.parentErr == nil && len(d.inParent) == 0 {
		f.Cite("%s has no NS record for it.", draft.Capital(zoneLabel(d.parent)))
	}
	f.Evidence = append(f.Evidence, f.causes.evidence()...)
	f.Advise("Delegate %s to the name servers of zone %s.", d.zone.Name, d.zone.ID)
	f.Then(d.delegate())
	f.Do("Resolvers keep the old answer for a while. To check without their caches:",
		logtext.Command("dig", "NS", d.zone.Name, "+trace"))
	return f
}

// delegationTTL is short, so that a mistake is soon forgotten.
const delegationTTL = 300

func (d delegation) delegate() incident.Step {
	prose := "Give these name servers to the domain's registrar, or put them as an NS record in its parent zone:"
	if d.public.Rcode == account.NXDomain {
		prose = "Register the domain if nobody has. " + prose
	}
	switch {
	case len(d.servers) == 0:
		return incident.Do(prose, awscli.Global("route53 get-hosted-zone --id %s --query DelegationSet.NameServers",
			d.zone.ID))
	case d.parent.ID == "" || lo.Some(d.inParent, d.servers):
		return incident.Do(prose, d.servers...)
	}
	record := account.Record{Name: d.zone.Name, Type: "NS", TTL: new(int64(delegationTTL))}
	for _, server := range d.servers {
		record.ResourceRecords = append(record.ResourceRecords, account.RecordValue{Value: server})
	}
	return apply("Put its name servers into the parent, "+zoneLabel(d.parent)+":", d.parent.ID, edits(actionUpsert, record))
}

func (d delegation) moveTo(c *clusterDNS, twin account.Zone) incident.Fix {
	return draft.Fix("Move the cluster's records to zone "+twin.ID+", which the domain is delegated to. Then delete the duplicate.",
		apply("Copy the records into "+twin.ID+":", twin.ID, edits(actionUpsert, c.records.in(d.zone).withClaims()...)),
		incident.Do("Point their writer at that zone (OpenShift: spec.publicZone.id of dns.config/cluster; "+
			"external-dns: --zone-id-filter). Then empty and delete "+d.zone.ID+"."),
		incident.Do("Or keep "+d.zone.ID+": copy the other zone's records into it, and delegate the domain to these servers:",
			d.servers...))
}
