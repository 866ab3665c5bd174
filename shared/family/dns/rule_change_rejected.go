package dns

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/internal/sorted"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

const changeRejectedID = "dns.change-rejected"

var changeRejected = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    changeRejectedID,
		Title: "Route 53 rejects a change to a cluster's record",
		When: "A change to a cluster's record failed, other than by a denial, and the record is still not as it asked. " +
			"In a pasted log, InvalidChangeBatch is enough.",
		Fix: "By the message: delete a leftover record, set --txt-prefix, change a type in one batch, " +
			"or call Route 53 less often.",
	},
	// Tying a caller to its cluster takes reads of several services.
	Reads: slices.Concat(zoneReads, []string{"elasticloadbalancing:Describe*", "iam:*", "eks:*", "ec2:Describe*"}),
	Check: check(func(ctx context.Context, c *clusterDNS) (faults []fault, failure error) {
		var all []*rejection
		for _, one := range c.history.calls {
			if !one.rejected() || !c.stillCounts(one, changeRejectedID) || c.conflicts.moves[one] {
				continue
			}
			names, err := unmet(ctx, c, one)
			failure = errors.Join(failure, err)
			if len(names) > 0 {
				all = append(all, &rejection{one.Code, one.Message, one.Zone, complaintsIn(one.Message), names, one})
			}
		}
		for _, r := range c.refusals {
			names := []string{cmp.Or(r.Name, someRecords)}
			all = append(all, &rejection{invalidBatch, r.Message, r.Zone, complaintsIn(r.Message), names, nil})
		}
		for _, alike := range lo.PartitionBy(all, (*rejection).remedy) {
			f := rejectedFault(c, alike)
			mayBeRetried := isThrottle(alike[0].code) && f.names[0] == someRecords && !f.settled
			if !mayBeRetried {
				faults = append(faults, f)
			}
		}
		return faults, failure
	}),
}

const (
	// persistent is how many failures are more than a retry that has yet to succeed.
	persistent = 3
	// someRecords stands for the names in a failed call whose parameters were not logged.
	someRecords = "the cluster's records"
)

// rejection is a change that failed, and the cluster's names that it left unchanged.
type rejection struct {
	code, message, zoneID string
	complaints            []complaint
	names                 []string
	// call is nil for one in a log.
	call *call
}

// unmet returns the cluster's names that are still not as a failed call asked.
func unmet(ctx context.Context, c *clusterDNS, failed *call) ([]string, error) {
	if len(failed.Edits) == 0 {
		return unmetByMessage(ctx, c, failed), nil
	}
	zone, exists := c.zones.Zone(failed.Zone)
	if !exists {
		return nil, nil // Either the zones could not be read, or its absence is the fault.
	}
	var names []string
	for _, asked := range c.history.byCall[failed] {
		if !isOwnChange(ctx, c, asked) || succeededSince(failed, c.history.byRecord[asked.key()]) {
			continue
		}
		present, err := c.zones.Named(ctx, zone, asked.Name)
		if err != nil {
			return nil, err
		}
		if !isAsAsked(present, asked) {
			names = appendNew(names, asked.Name)
		}
	}
	// Ownership TXTs are not worth a name of their own, unless they are all there is.
	addressed := filter(failed.names(), func(name string) bool { return slices.Contains(names, name) })
	return lo.CoalesceSliceOrEmpty(addressed, names), nil
}

func isAsAsked(present []account.Record, asked *recordChange) bool {
	record, exists := lo.Find(present, func(r account.Record) bool { return sameKey(r, asked.Record) })
	if asked.Deleted {
		return !exists
	}
	return sameAnswer(record, asked.Record) &&
		aws.ToInt64(record.TTL) == aws.ToInt64(asked.TTL) && aws.ToInt64(record.Weight) == aws.ToInt64(asked.Weight)
}

func isOwnChange(ctx context.Context, c *clusterDNS, r *recordChange) bool {
	// A destroy that fails to delete a namesake's record has done no harm.
	target := c.zones.SiteOfHost(ctx, r.Host())
	if target != nil && !target.Alive {
		return false
	}
	// Nor has the install of a namesake that finds the name taken: that is the newcomer's trouble.
	if target != nil && !r.Deleted && target.Domain != "" && target.Domain == c.Domain {
		return target == c.Site
	}
	if sites := c.zones.SitesOf(ctx, r.ZoneRecord); len(sites) > 0 {
		return slices.Contains(sites, c.Site) && (r.Addresses() || cluster.IsClaim(r.Record))
	}
	// A TXT goes with the record that it stands for.
	if r.Type == "TXT" && len(r.call.names()) > 0 {
		return slices.ContainsFunc(c.history.byCall[r.call], func(other *recordChange) bool {
			return other.Type != "TXT" && isOwnChange(ctx, c, other)
		})
	}
	return c.made(ctx, r.call)
}

func succeededSince(failed *call, changes []*recordChange) bool {
	return slices.ContainsFunc(changes, func(r *recordChange) bool { return r.call.succeeded() && !r.call.At.Before(failed.At) })
}

// unmetByMessage is unmet for a call whose parameters were not logged. Only the message and later calls can tell.
func unmetByMessage(ctx context.Context, c *clusterDNS, failed *call) (names []string) {
	byWriter := c.made(ctx, failed) && (!isThrottle(failed.Code) || c.zones.CallerOf(ctx, failed.By).Component != "")
	complaints := complaintsIn(failed.Message)
	for _, one := range complaints {
		mended := succeededSince(failed, filter(c.history.changes, func(r *recordChange) bool { return r.Name == one.name }))
		if !one.harmless() && !mended && (byWriter || c.hasName(one.name, "")) {
			names = appendNew(names, one.name)
		}
	}
	retried := slices.ContainsFunc(c.history.calls, func(one *call) bool {
		return one.succeeded() && !one.At.Before(failed.At) && one.By.Principal == failed.By.Principal
	})
	if len(complaints) == 0 && byWriter && !retried {
		return []string{someRecords}
	}
	return names
}

// rejectedFault takes the rejections that have one remedy.
func rejectedFault(c *clusterDNS, alike []*rejection) fault {
	r, remedy := alike[0], alike[0].remedy()
	f := fault{Finding: draft.New(incident.Confirmed, ""), zoneID: r.zoneID}
	f.names = sorted.Set(lo.FlatMap(alike, func(r *rejection, _ int) []string { return r.names }))
	if len(f.names) > 1 {
		f.names = lo.Without(f.names, someRecords)
	}
	f.causes = lo.Compact(distinct(alike, func(r *rejection) *call { return r.call }))
	f.settled = len(f.causes) >= persistent
	names := logtext.List(f.names, 3)
	f.symptom = "Changes to " + names + " do not go through"
	f.detail = "Route 53 rejects a change to " + names + " with " + r.code + ": " + remedy.cause
	f.Say("%s. A batch fails as a whole, so its other changes are lost too.", f.detail)
	f.Cite("Route 53 answered %s: %s", r.code, r.message)
	if r.zoneID != "" {
		f.Cite("The change was for zone %s.", r.zoneID)
	}
	switch callers := draft.Capital(f.causes.callers()); {
	case slices.ContainsFunc(f.causes, func(one *call) bool { return len(one.Edits) > 0 }):
		f.Cite("%s asked for it. The zone's records are still not as it asked.", callers)
	case len(f.causes) > 0:
		f.doubt("%s asked for it. CloudTrail did not log the batch, and no later call succeeded.", callers)
	}
	f.Fix = remedy.fix
	if f.names[0] == someRecords {
		return f
	}
	f.Resource = f.names[0]
	if !isThrottle(r.code) {
		f.Fix.Steps = append([]incident.Step{showRecords(c, f.names[0], r.zoneID)}, f.Fix.Steps...)
	}
	return f
}

func showRecords(c *clusterDNS, name, zoneID string) incident.Step {
	known := slices.Concat(c.zones.covering(name, true), c.zones.covering(name, false))
	if zoneID != "" {
		known = []account.Zone{{ID: zoneID}}
	}
	query := "ResourceRecordSets[?Name=='" + strings.ReplaceAll(name, "*", `\052`) + ".']"
	return incident.Do("See what the zone holds under that name:",
		inZonesOf(name, known, "route53 list-resource-record-sets --query %s --hosted-zone-id", query))
}
