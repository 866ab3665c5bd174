package dns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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

const privateZoneShadowsID = "dns.private-zone-shadows"

var privateZoneShadows = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    privateZoneShadowsID,
		Title: "A private zone hides the cluster's names",
		When: "In the cluster's VPC, or the log's, the private zone with the longest matching name lacks a name that the " +
			"cluster publishes. A split horizon is often meant, so this needs an event or a plan that hid the name, a failed lookup, " +
			"or a name that the cluster cannot work without.",
		Fix: "Copy the records into that zone, give it a narrower name, or disassociate it.",
	},
	Bites:   incident.AtOnce,
	Reads:   zoneReads,
	Cleared: "No private zone hides the cluster's names.",
	Check: check(func(ctx context.Context, c *clusterDNS) (faults []fault, failure error) {
		for _, vpc := range c.askingVPCs() {
			hiders, hidden, err := findHidden(ctx, c, vpc)
			failure = errors.Join(failure, err)
			for _, zone := range hiders {
				f := shadowed(ctx, c, zone, vpc, hidden[zone])
				asked, unplaced := lo.Find(c.lookups, func(l failedLookup) bool {
					return l.anywhere && l.answered() && f.explains(l) && resolves(ctx, c, l.Name)
				})
				switch {
				case !mayBeMeant(c, f):
				case isNewlyHidden(ctx, c, f):
					f.doubt("If nothing in %s looks these names up, nothing is wrong.", vpc)
				case unplaced:
					f.doubt("%s Public DNS resolves the name. The log does not show that the lookup was made in %s.",
						asked.evidence(), vpc)
				case len(c.standing) == 0 || c.standing[0] != privateZoneShadowsID:
					failure = cmp.Or(failure, rule.ErrNotApplicable)
					continue
				}
				faults = append(faults, f)
			}
		}
		return faults, failure
	}),
}

func mayBeMeant(c *clusterDNS, f fault) bool {
	isNeeded := func(name string) bool { return len(c.needs.answering(name)) > 0 }
	return !slices.ContainsFunc(f.causes, func(one *call) bool { return c.stillCounts(one, privateZoneShadowsID) }) &&
		!slices.ContainsFunc(f.names, isNeeded) && len(f.seenInVPC(c.lookups)) == 0
}

// findHidden returns the private zones that hide the cluster's records in a VPC, and the records that each hides.
func findHidden(ctx context.Context, c *clusterDNS, vpc string) ([]account.Zone, map[account.Zone]records, error) {
	var hiders []account.Zone
	hidden := map[account.Zone]records{}
	for _, record := range published(c) {
		zone, hides, err := hiderOf(ctx, c.zones, record, vpc)
		if err != nil {
			return hiders, hidden, err
		}
		// What was deleted from a zone, or has yet to be written there, is another rule's.
		deleted := slices.ContainsFunc(c.losses.absent, func(l loss) bool {
			return l.zone == zone && dnsname.Answers(l.Name, record.Name)
		})
		unwritten := slices.Contains(c.zones.homes, zone) && len(c.needs.answering(record.Name)) > 0
		if hides && !deleted && !unwritten {
			hiders = appendNew(hiders, zone)
			hidden[zone] = append(hidden[zone], record)
		}
	}
	return hiders, hidden, nil
}

// published returns the cluster's records, private ones first, and a copy of a wildcard for each name in a log under it.
func published(c *clusterDNS) records {
	var all records
	for _, record := range slices.Concat(c.records.private(), c.records.public()) {
		if isMisnamed(record.Name) {
			continue
		}
		all = append(all, record)
		for _, l := range c.lookups {
			if l.Name != record.Name && dnsname.Answers(record.Name, l.Name) {
				asked := record
				asked.Name = l.Name
				all = append(all, asked)
			}
		}
	}
	return all
}

// hiderOf returns the private zone that answers for a record's name in a VPC, and whether it lacks that name.
func hiderOf(ctx context.Context, z zones, record cluster.ZoneRecord, vpc string) (_ account.Zone, hides bool, _ error) {
	if record.Zone.Private {
		// Where its own zone is not associated, nothing hides it: it is not there.
		if associated, err := z.isAssociated(ctx, record.Zone, vpc); !associated {
			return account.Zone{}, false, err
		}
	}
	for _, zone := range z.Covering(record.Name, true) {
		associated, err := z.isAssociated(ctx, zone, vpc)
		if err != nil || zone == record.Zone {
			return zone, false, err
		}
		if associated {
			answers, err := answersIn(ctx, z, zone, record.Name)
			return zone, !answers, err
		}
	}
	return account.Zone{}, false, nil
}

// answersIn reports whether a zone has an address for a name, itself or by a wildcard.
func answersIn(ctx context.Context, z zones, zone account.Zone, name string) (bool, error) {
	for asked, parent := name, name; dnsname.Within(parent, zone.Name); asked = "*." + parent {
		named, err := z.Named(ctx, zone, asked)
		if err != nil || len(named) > 0 {
			return slices.ContainsFunc(named, account.Record.Addresses), err
		}
		_, parent = dnsname.Split(parent)
	}
	return false, nil
}

func shadowed(ctx context.Context, c *clusterDNS, zone account.Zone, vpc string, hidden records) fault {
	f := fault{Finding: draft.New(incident.Confirmed, zone.ID), names: hidden.names(), vpcs: []string{vpc}, zoneID: zone.ID}
	f.causes = c.history.calls.latest(func(one *call) bool {
		attached := one.VPC == vpc && (one.Name == createZone || one.Name == associate)
		removed := slices.ContainsFunc(c.history.byCall[one], func(r *recordChange) bool {
			return r.isDeletion() && f.harms(r.Name)
		})
		return one.Zone == zone.ID && (attached || removed)
	})
	var copies []account.Record
	for _, record := range hidden {
		covers := func(r account.Record) bool { return replaces(r, record.Record) && dnsname.Answers(r.Name, record.Name) }
		if !slices.ContainsFunc(copies, covers) {
			copies = append(copies, record.Record)
		}
	}
	lines := distinct(hidden, func(r cluster.ZoneRecord) string {
		return fmt.Sprintf("%s is in %s, but not in %s.", r.Name, zoneLabel(r.Zone), zone.ID)
	})
	f.detail = draft.Capital(zoneLabel(zone)) + " hides " + logtext.List(f.names, 2) + " in " + vpc
	f.Summary = f.detail + ". Only the private zone with the longest matching name answers. There is no fallback to public DNS."
	f.Evidence = slices.Concat(f.causes.evidence(), f.seenInVPC(c.lookups), shortened(lines))
	f.Advise("Copy the hidden records into zone %s, or give that zone a narrower name.", zone.ID)
	f.Then(apply("Copy the records. Their writer must then keep both zones up to date:", zone.ID, edits(actionUpsert, copies...)))
	f.Do("Or replace the zone with one that is named after only the records that it holds.")
	// Route 53 refuses to take a zone's last VPC off it.
	if reach, _ := c.Reader.ZoneReach(ctx, zone.ID); len(reach.VPCs) > 1 {
		f.Do("Or, if this VPC does not need the zone, disassociate it:",
			awscli.Global("route53 disassociate-vpc-from-hosted-zone --hosted-zone-id %s --vpc %s",
				zone.ID, vpcArgument(c.region(), vpc)))
	}
	return f
}
