package dns

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/dnsname"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
)

// losses are the deletions of records that the cluster needs or owns.
type losses struct {
	// deletions has them all, whether or not the records are back.
	deletions []*recordChange
	// absent has the latest deletion of each record that is still absent, the most important first.
	// With err, there may be more.
	absent []loss
	err    error
}

type loss struct {
	*recordChange
	// zone is as it was, if it is gone too.
	zone     account.Zone
	zoneGone bool
	// mayBeMeant says why the cluster may no longer need the record.
	mayBeMeant string
}

func findLosses(ctx context.Context, c *clusterDNS) losses {
	var found losses
	found.deletions = filter(c.history.changes, func(r *recordChange) bool { return isLoss(ctx, c, r) })
	_, found.err = c.zones.Zones()
	if found.err != nil {
		return found
	}
	for _, deletion := range lo.UniqBy(found.deletions, (*recordChange).key) {
		// The record may have come back, and been removed again as a matter of routine.
		last, _ := lo.Find(c.history.byRecord[deletion.key()], (*recordChange).isDeletion)
		if last.call.At.After(deletion.call.At) {
			continue
		}
		_, exists := c.zones.Zone(deletion.Zone.ID)
		lost := loss{recordChange: deletion, zone: formerZone(c, deletion.Zone.ID), zoneGone: !exists}
		present, err := c.zones.hold(ctx, deletion.Record, lost.zone.Private)
		found.err = errors.Join(found.err, err)
		if !present && err == nil && lost.weigh(ctx, c) {
			found.absent = append(found.absent, lost)
		}
	}
	slices.SortStableFunc(found.absent, func(a, b loss) int { return c.byImportance(a.Name, b.Name) })
	return found
}

func isLoss(ctx context.Context, c *clusterDNS, r *recordChange) bool {
	if !r.isDeletion() || !r.Addresses() || c.conflicts.moves[r.call] {
		return false
	}
	if len(c.platform.Records) > 0 && c.Domain != "" && cluster.DomainOfName(r.Name) == c.Domain {
		return wasNeeded(ctx, c, r)
	}
	return c.stillCounts(r.call, recordDeletedID) && (wasInUse(c, r.ZoneRecord) || wasOwned(ctx, c, r))
}

func wasNeeded(ctx context.Context, c *clusterDNS, r *recordChange) bool {
	n, needed := c.needs.of(r.Name, formerZone(c, r.Zone.ID).Private)
	if !needed || c.zones.OwnedByAnother(r.Zone.ID, c.Site) {
		return false
	}
	if r.Type == "AAAA" && !slices.ContainsFunc(n.targets, func(b account.Balancer) bool { return b.DualStack }) {
		return false
	}
	// A cluster of the same name may have been destroyed just before this one was installed, or meanwhile.
	balancer, _ := cluster.BalancerOfHost(r.Host())
	ofNamesake := balancer != "" && c.zones.SiteOfHost(ctx, r.Host()) != c.Site
	return !ofNamesake || !r.call.At.Before(n.due)
}

// wasInUse is for the records that the platform writes and that a cluster need not have: those of kOps,
// and the ingress wildcard of a hosted control plane, which lies outside the cluster's domain.
func wasInUse(c *clusterDNS, r cluster.ZoneRecord) bool {
	if c.platform.PrivateLink {
		router := need{targets: c.targets.Serving(c.Site, defaultRouter)}
		return strings.HasPrefix(r.Name, cluster.Apps) && router.isTarget(r.Host())
	}
	isOwnName := slices.Contains(c.nodeNames(), r.Name) || r.Name == cluster.API+c.Domain
	return c.Domain != "" && isOwnName && r.Type != "AAAA" && !c.targets.isGone(r.Host())
}

// wasOwned reports whether the cluster's external-dns owned the record and still wants it.
func wasOwned(ctx context.Context, c *clusterDNS, r *recordChange) bool {
	claimRemains := c.zones.ClaimOn(ctx, r.ZoneRecord) != nil
	if r.Claim == nil && !claimRemains || c.targets.isGone(r.Host()) {
		return false
	}
	deleter := c.zones.CallerOf(ctx, r.call.By)
	// A caller of no known cluster is most likely the record's own external-dns, unless it did what that never does.
	deletedZone := slices.ContainsFunc(c.history.calls.onZone(r.Zone.ID, deleteZone), func(one *call) bool {
		return one.By.Principal == r.By.Principal
	})
	looksLikeOwn := !deletedZone && (r.call.Routine || deleter.Component == cluster.ExternalDNS)
	byOwn := deleter.Site == c.Site || deleter.Site == nil && looksLikeOwn
	if byOwn && (r.Claim != nil || !claimRemains) {
		return false
	}
	sites := c.zones.SitesOf(ctx, r.ZoneRecord)
	return slices.Contains(sites, c.Site) || len(sites) == 0 && deleter.Site == c.Site
}

// weigh notes why the deletion may have been meant, and reports false if it is known to be a clean-up.
func (l *loss) weigh(ctx context.Context, c *clusterDNS) bool {
	n, needed := c.needs.of(l.Name, l.zone.Private)
	switch {
	case n.required:
	case l.Claim == nil && c.platform.Placeholder != "":
		l.mayBeMeant = "If the cluster was just moved to dns=none, its nodes no longer need this record."
	case c.targets.endpointsErr != nil && needed:
		l.mayBeMeant = "The VPC endpoints could not be listed. If the record's endpoint is gone too, this may be a clean-up."
	case c.targets.isUnlisted(l.Host()) && c.targets.Unlisted != nil:
		answer, _ := c.Reader.PublicDNS(ctx, l.Host(), "A") // No answer leaves the doubt.
		if len(answer.Values) == 0 {
			l.mayBeMeant = "The load balancers could not be listed. If the record's own is gone too, this was a clean-up."
		}
		return answer.Rcode != account.NXDomain
	}
	return true
}

// backup is what restores a loss: the deleted record, and the ownership TXTs that went with it.
func (l loss) backup(c *clusterDNS) []account.Record {
	restored := l.ZoneRecord
	if n, _ := c.needs.of(l.Name, l.zone.Private); len(n.targets) > 0 && c.targets.isGone(l.Host()) {
		restored.Record = pointedAt(l.Record, n.targets[0], c.region())
	}
	return records{restored}.withClaims()
}

// faultOfLosses starts the fault that some losses make, with their evidence.
func faultOfLosses(c *clusterDNS, some []loss) fault {
	f := fault{Finding: draft.New(incident.Confirmed, ""), settled: true}
	var doubts []string
	for _, lost := range some {
		f.failsIn(c, lost.zone.Private)
		f.names = appendNew(f.names, lost.Name)
		f.causes = appendNew(f.causes, lost.call)
		f.Cite("At %s, %s deleted %s %s from zone %s. It pointed at %s.",
			lost.call.when(), lost.call.caller(), lost.Type, lost.Name, lost.zone.ID, logtext.List(lost.Targets(), 4))
		doubts = appendNew(doubts, lost.mayBeMeant)
	}
	f.Evidence = shortened(f.Evidence)
	if len(some) > 0 && !slices.Contains(doubts, "") {
		f.Confidence = incident.Likely
		f.Evidence = append(f.Evidence, doubts...)
	}
	for _, one := range filter(f.causes, func(one *call) bool { return one.Omitted > 0 }) {
		f.Cite("CloudTrail event %s has %s than could be kept. "+
			"Look there for more deletions.",
			one.ID, logtext.Count(one.Omitted, "more change"))
	}
	// A record that is deleted again after a repair adds to the count.
	lost := lo.KeyBy(some, loss.key)
	again := filter(c.losses.deletions, func(r *recordChange) bool { return lo.HasKey(lost, r.key()) })
	f.causes = lo.Union(f.causes, callsOf(again))
	return f
}

// formerZone returns a zone. A deleted one can no longer be read, so the calls before its deletion say what it was.
func formerZone(c *clusterDNS, id string) account.Zone {
	zone, exists := c.zones.Zone(id)
	if exists {
		return zone
	}
	if created := c.history.calls.onZone(id, createZone); len(created) > 0 {
		return account.Zone{ID: id, Name: created[0].ZoneName, Private: created[0].Private}
	}
	zone.Private = c.zones.TaggedFor(id, c.Site) || len(c.history.calls.onZone(id, associate, disassociate)) > 0
	changes := c.history.byZone[id]
	internal, external := false, false
	for _, r := range changes {
		listed, _ := c.targets.At(r.Host())
		switch balancer, _ := cluster.BalancerOfHost(r.Host()); {
		case strings.HasPrefix(r.Name, cluster.APIInt), strings.HasSuffix(balancer, cluster.InternalAPI):
			zone.Private = true
		case strings.HasPrefix(r.Host(), "internal-"), listed.Internal, endpointOf(r.Host()) != "":
			internal = true
		case balancer != "":
			external = true
		}
	}
	zone.Private = zone.Private || internal && !external
	zone.Name = commonDomain(distinct(changes, func(r *recordChange) string { return r.Name }))
	if zone.Name == "" || dnsname.Within(zone.Name, c.Domain) {
		zone.Name = baseDomain(c.Domain)
		if zone.Private {
			zone.Name = c.Domain
		}
	}
	return zone
}

// commonDomain is the narrowest domain that has all the names under it, or at its apex if they differ.
func commonDomain(names []string) string {
	if len(names) == 0 {
		return ""
	}
	domain := baseDomain(names[0])
	for domain != "" && slices.ContainsFunc(names, func(name string) bool { return !dnsname.Within(name, domain) }) {
		_, domain = dnsname.Split(domain)
	}
	return domain
}
