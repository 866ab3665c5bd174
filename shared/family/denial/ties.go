package denial

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"clustertrail/shared/incident"
)

// addTies adds the ties that depend on the call rather than on the rule that explained it.
func addTies(r *request, f *incident.Finding) {
	ties, who := &f.Ties, r.who
	elsewhere := []string{scpDeny.ID, rcpDeny.ID, endpointDeny.ID, resourcePolicyDeny.ID, providerMissing.ID}
	if !slices.Contains(elsewhere, f.Rule) && r.Fault != podIdentityUntrusted {
		ties.Blames = append(ties.Blames, r.identity.Refs...)
	}
	for _, resource := range r.resources() {
		if !isKey(resource) || serviceOf(r.Action) != "kms" {
			continue
		}
		ties.Blames = append(ties.Blames, incident.KMSKey(resource))
		if strings.HasPrefix(who.Role(), linkedRoles["autoscaling.amazonaws.com"]) {
			ties.Explains = append(ties.Explains, incident.VolumeKey(resource))
		}
	}
	if who.Instance() != "" && (neededToJoin(r.Action) || r.bootData() != "") && f.Rule != nodeRoleFallback.ID {
		ties.Explains = append(ties.Explains, incident.NodeDenied(who.Instance()))
	}
	ties.Explains = append(ties.Explains, unwrittenRecords(r)...)
	for _, workload := range lo.Uniq([]string{cmp.Or(who.Assumes, who.Role()), who.component.ID, who.component.Addon}) {
		if workload != "" && who.from.Cluster != nil {
			ties.Explains = append(ties.Explains, incident.WorkloadDenied(who.from.Cluster, workload))
		}
	}
	if called := cmp.Or(r.called, r.Action); !who.component.Lists(called) && !r.foreseen {
		ties.ExplainedBy = append(ties.ExplainedBy,
			incident.Probe(who.Principal, who.from.Cluster, called), probedAt(who, r.history.Seen.First))
	}
}

// probedAt ties by the minute, for a probe of more actions than its incident can hold ties.
func probedAt(who caller, at time.Time) incident.Tie {
	return incident.Probe(who.Principal, who.from.Cluster, at.UTC().Format("2006-01-02T15:04"))
}

// unwrittenRecords ties the denial of a cluster's DNS writer to the records that it could not write.
func unwrittenRecords(r *request) []incident.Tie {
	in, writer := r.who.from.Cluster, r.who.component.ID
	if in == nil || writer != "external-dns" && writer != "openshift-ingress" {
		return nil
	}
	var ties []incident.Tie
	add := func(zone string) {
		ties = append(ties, incident.RecordWriter(cmp.Or(in.Account, r.who.Account), in.Name, writer, zone))
	}
	switch r.Action {
	case "route53:ChangeResourceRecordSets":
		for _, s := range r.history.State.Samples {
			_, zone, _ := strings.Cut(s.Resource, ":hostedzone/")
			add(zone)
		}
	case "route53:ListHostedZones", webIdentityAction, assumeRoleAction, tagSessionAction:
		add("")
	}
	return ties
}
