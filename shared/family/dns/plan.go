package dns

import (
	"context"
	"errors"
	"slices"

	"clustertrail/internal/draft"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

// planRules are the rules that otherwise need a call. For a plan, the records before it take the call's place.
var planRules = []rule.Rule[*clusterDNS]{
	inPlan(zoneDeleted, func(ctx context.Context, c *clusterDNS) ([]fault, error) { return plannedLosses(ctx, c, true) }),
	inPlan(recordDeleted, func(ctx context.Context, c *clusterDNS) ([]fault, error) { return plannedLosses(ctx, c, false) }),
	inPlan(recordRepointed, plannedDetours),
}

func inPlan(r rule.Rule[*clusterDNS], find func(context.Context, *clusterDNS) ([]fault, error)) rule.Rule[*clusterDNS] {
	r.Check = check(find)
	r.Cleared = "" // It speaks of events.
	return r
}

func (c *clusterDNS) readEarlier(ctx context.Context, env rule.Env, earlier *cluster.Directory) {
	if earlier == nil {
		return
	}
	for _, site := range earlier.Live() {
		if site.ID == c.ID && site.VPC == c.VPC {
			c.earlier = readCluster(ctx, env, earlier, site)
		}
	}
}

// reliesOn reports whether the cluster needs a record, or its platform or its external-dns wrote it.
func (c *clusterDNS) reliesOn(ctx context.Context, r cluster.ZoneRecord) bool {
	_, needed := c.needs.of(r.Name, r.Zone.Private)
	inUse := (c.platform.PrivateLink || len(c.platform.Records) == 0) && wasInUse(c, r)
	return r.Addresses() && r.Type != "AAAA" && (needed || inUse || c.zones.ClaimOn(ctx, r) != nil)
}

// plannedLosses finds the records that a plan takes from the cluster, with their zone or by themselves.
func plannedLosses(ctx context.Context, c *clusterDNS, withZone bool) (faults []fault, failure error) {
	var lost records
	for _, r := range c.earlier.records {
		_, zoneStays := c.zones.Zone(r.Zone.ID)
		reported := slices.ContainsFunc(c.faults, func(f fault) bool {
			return f.zoneID == r.Zone.ID && slices.Contains(f.names, r.Name)
		})
		// To remove a record together with its target is a clean-up.
		if zoneStays == withZone || reported || c.targets.isGone(r.Host()) || !c.earlier.reliesOn(ctx, r) {
			continue
		}
		present, err := c.zones.hold(ctx, r.Record, r.Zone.Private)
		failure = errors.Join(failure, err)
		if !present && err == nil {
			lost = append(lost, r)
		}
	}
	for _, zone := range lost.zones() {
		f := fault{Finding: draft.New(incident.Confirmed, zone.ID), names: lost.in(zone).names(), zoneID: zone.ID}
		slices.SortFunc(f.names, c.earlier.byImportance)
		f.failsIn(c, zone.Private)
		f.symptom = c.earlier.symptomOf(f) // Without its zone, the cluster's domain may no longer show.
		names := logtext.List(f.names, 3)
		f.detail = "No record would be left for " + names
		f.Say("The plan deletes %s from %s, and no other zone would answer.", names, zoneLabel(zone))
		f.Advise("Keep the records until the cluster no longer uses them.")
		if withZone {
			f.Say("The plan deletes %s while the cluster still runs. No other zone holds %s.", zoneLabel(zone), names)
			f.Advise("Keep the zone, or move the cluster's records to another first.")
		}
		for _, r := range lost.in(zone) {
			f.Cite("%s points at %s now.", r.Name, logtext.List(r.Targets(), 4))
		}
		f.Evidence = shortened(f.Evidence)
		required := slices.ContainsFunc(f.names, func(name string) bool {
			n, _ := c.earlier.needs.of(name, zone.Private)
			return n.required
		})
		mayBeRewritten := len(c.zones.covering(f.names[0], zone.Private)) > 0
		if !required && (mayBeRewritten || c.platform.Placeholder != "") {
			f.doubt("If the same change moves the cluster off these names, or a controller writes them again, nothing is wrong.")
		}
		faults = append(faults, f)
	}
	return faults, failure
}

// plannedDetours finds the needed records that lead to the cluster now, and would lead elsewhere.
func plannedDetours(ctx context.Context, c *clusterDNS) (faults []fault, _ error) {
	for _, n := range c.needs {
		reaches := func(r cluster.ZoneRecord) bool { return n.isTarget(r.Host()) }
		named := c.records.ofKind(n.private).named(n.name)
		if len(named) == 0 || slices.ContainsFunc(named, reaches) ||
			!slices.ContainsFunc(c.earlier.records.ofKind(n.private).named(n.name), reaches) || !leadsElsewhere(ctx, c, named[0], n) {
			continue
		}
		f := detour(named[0], n.targets[0], "The plan points")
		f.Cite("Before the plan, it points at the cluster's load balancer.")
		faults = append(faults, f)
	}
	return faults, nil
}

// isNewlyHidden reports whether a plan makes a private zone hide a name that it did not hide before.
func isNewlyHidden(ctx context.Context, c *clusterDNS, f fault) bool {
	if c.earlier == nil {
		return false
	}
	return slices.ContainsFunc(c.earlier.records, func(r cluster.ZoneRecord) bool {
		if !slices.Contains(f.names, r.Name) {
			return false
		}
		_, hidden, err := hiderOf(ctx, c.earlier.zones, r, f.vpcs[0])
		return !hidden && err == nil
	})
}
