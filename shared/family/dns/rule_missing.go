package dns

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/dnsname"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/vpcdns"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var recordMissing = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    "dns.record-missing",
		Title: "A record that OpenShift needs is not there",
		When: "api-int or api is absent 15 minutes after the install began, or *.apps after an hour, and no event " +
			"deleted it. *.apps is not needed where a Resolver rule, an NS record or records for single routes serve it.",
		Fix: "For *.apps, look at the ingress operator and its credentials. Otherwise apply the batch that writes the record.",
	},
	Bites: incident.AtOnce,
	Reads: slices.Concat(zoneReads,
		[]string{"route53resolver:ListResolverRule*", "ec2:DescribeVpcs", "ec2:DescribeDhcpOptions"}),
	Cleared: "No record that the cluster needs is missing.",
	Check: check(func(ctx context.Context, c *clusterDNS) ([]fault, error) {
		absent, failure := findAbsent(ctx, c)
		if len(c.needs) > 0 && len(absent) == 0 {
			return nil, failure
		}
		missing := filter(absent, func(a absence) bool { return !a.hasOtherCause(c) })
		apps, api := split(missing, func(a absence) bool { return a.isApps() && c.platform.OwnControlPlane })
		var faults []fault
		api = filter(api, func(a absence) bool { return !c.clock.waitsFor(a.due) })
		if len(api) > 0 {
			faults = append(faults, missingFault(c, api))
		}
		if len(apps) > 0 {
			elsewhere, doubt := appsServedElsewhere(ctx, c)
			if !elsewhere && !c.clock.waitsFor(apps[0].due) {
				faults = append(faults, missingApps(c, apps, doubt))
			}
		}
		return faults, cmp.Or(failure, rule.ErrNotApplicable)
	}),
}

// absence is a needed record and the zone that should hold it, which has no id if there is none.
type absence struct {
	need
	zone account.Zone
}

func findAbsent(ctx context.Context, c *clusterDNS) (absent []absence, failure error) {
	for _, n := range c.needs {
		zone, expected := zoneFor(c, n)
		if !expected {
			failure = errors.Join(failure, n.doubt)
			continue
		}
		present, err := c.zones.hold(ctx, account.Record{Name: n.name, Type: "A"}, n.private)
		failure = errors.Join(failure, err)
		if !present && err == nil {
			absent = append(absent, absence{n, zone})
		}
	}
	return absent, failure
}

// zoneFor returns the zone in which a need's record is expected.
func zoneFor(c *clusterDNS, n need) (_ account.Zone, expected bool) {
	switch {
	case !n.required:
		return account.Zone{}, false
	case !n.private:
		covering := c.zones.Covering(n.name, false)
		holding := slices.IndexFunc(covering, func(zone account.Zone) bool { return len(c.records.in(zone)) > 0 })
		return covering[max(holding, 0)], true
	case len(c.zones.homes) > 0:
		return c.zones.homes[0], true
	}
	// The zone may be another account's, or the cluster's DNS its user's own. Only a failed lookup shows that it is wanted.
	failed := slices.ContainsFunc(c.lookups, func(l failedLookup) bool {
		return slices.Contains(c.nodeNames(), l.Name) && l.dhcpSet == ""
	})
	return account.Zone{Name: c.Domain, Private: true}, failed
}

// hasOtherCause reports whether the record was deleted or misnamed, which other rules report.
func (a absence) hasOtherCause(c *clusterDNS) bool {
	deleted := slices.ContainsFunc(c.losses.deletions, func(r *recordChange) bool {
		return r.Name == a.name && formerZone(c, r.Zone.ID).Private == a.private
	})
	misnamed := slices.ContainsFunc(c.records.ofKind(a.private), func(r cluster.ZoneRecord) bool {
		return isMisnamed(r.Name) && dnsname.Intended(r.Name) == a.name
	})
	return deleted || misnamed || a.zone.ID == "" && len(misnamedZones(c)) > 0
}

// appsServedElsewhere reports whether something other than the ingress operator serves the names of the cluster's routes,
// as under dnsManagementPolicy: Unmanaged. The doubt is a sentence that says why that may be so, unseen.
func appsServedElsewhere(ctx context.Context, c *clusterDNS) (_ bool, doubt string) {
	apps := "apps." + c.Domain
	if len(c.records.named("console-openshift-console."+apps)) > 0 {
		return true, ""
	}
	inForce, failure := c.Reader.ResolverRules(ctx, c.VPC)
	if forwarderOf(inForce, "*."+apps, apps) != nil {
		return true, ""
	}
	for _, zone := range slices.Concat(c.zones.covering(c.Domain, true), c.zones.covering(c.Domain, false)) {
		servers, err := c.zones.nameServersIn(ctx, zone, apps)
		if len(servers) > 0 {
			return true, ""
		}
		failure = errors.Join(failure, err)
	}
	vpc, vpcErr := c.Reader.VPC(ctx, c.VPC)
	options, dhcpErr := vpcdns.OptionsOf(ctx, c.Reader, vpc)
	switch {
	case len(options.Own) > 0:
		doubt = "The VPC has DNS servers of its own. If they serve " + apps + ", nothing is wrong."
	case errors.Join(failure, vpcErr, dhcpErr) != nil:
		doubt = "Other DNS servers may serve " + apps + ". That could not be checked."
	}
	return false, doubt
}

func missingFault(c *clusterDNS, missing []absence) fault {
	f := fault{Finding: draft.New(incident.Confirmed, missing[0].name), zoneID: missing[0].zone.ID}
	var homeless []account.Record
	for _, a := range missing {
		f.failsIn(c, a.private)
		f.names = appendNew(f.names, a.name)
		if a.zone.ID == "" {
			f.doubt("The account has no private zone for %s.", a.zone.Name)
		} else {
			f.Cite("%s has no %s.", draft.Capital(zoneLabel(a.zone)), a.name)
		}
		if len(a.targets) == 0 && a.doubt == nil {
			f.Cite("The load balancer that %s should point at does not exist either.", a.name)
		}
		if len(a.targets) > 0 && a.zone.ID == "" {
			homeless = append(homeless, a.record(c.region()))
		}
	}
	asked := filter(c.lookups, func(l failedLookup) bool { return answersAny(f.names, l.Name) })
	f.Evidence = append(f.Evidence, distinct(asked, failedLookup.evidence)...)
	f.Evidence = append(f.Evidence, c.history.calls.onZone(f.zoneID, createZone).evidence()...)
	f.detail = "There is no record for " + logtext.List(f.names, 2)
	f.Summary = f.detail + ", and no event was seen to delete one. The installer writes it once, and nothing repairs it."
	if c.platform.PrivateLink {
		f.Summary = f.detail + ", and no event was seen to delete one. The control plane operator should have written it."
	}
	f.Fix.Summary = "Write the record for " + logtext.List(f.names, 2) + "."
	f.Fix.Steps = writeSteps(c, missing, "Write it in")
	if len(homeless) > 0 {
		f.Fix.Steps = append(rebuild(c, missing[0].zone, homeless).Steps, f.Fix.Steps...)
	}
	return f
}

func missingApps(c *clusterDNS, missing []absence, doubt string) fault {
	f := missingFault(c, missing)
	for _, a := range missing {
		record := cluster.ZoneRecord{Record: account.Record{Name: a.name}, Zone: a.zone}
		f.Ties.ExplainedBy = append(f.Ties.ExplainedBy, writerTies(c, record)...)
	}
	if doubt != "" && !slices.ContainsFunc(c.lookups, f.explains) {
		f.doubt("%s", doubt)
	}
	f.Summary = f.detail + ", and no event was seen to delete one. The ingress operator should have written it by now."
	if len(missing[0].targets) == 0 && missing[0].doubt == nil {
		f.Summary = f.detail + ", and no load balancer for the router either. The install may have stalled."
	}
	f.Fix = draft.Fix("Find out why the ingress operator has not published " + f.names[0] + ".")
	f.Do("See what the operator says about each zone. With dnsManagementPolicy: Unmanaged, it writes no record:",
		"oc -n openshift-ingress-operator get dnsrecord -o yaml")
	f.Do("Check that it has credentials. Under credentialsMode: Manual, you must supply this secret:",
		"oc -n openshift-ingress-operator get secret cloud-credentials")
	f.Then(writeSteps(c, missing, "Until then, you can write it yourself in")...)
	return f
}

func writeSteps(c *clusterDNS, missing []absence, prose string) []incident.Step {
	var write editsByZone
	for _, a := range missing {
		if len(a.targets) > 0 && a.zone.ID != "" {
			write.add(a.zone, actionUpsert, a.record(c.region()))
		}
	}
	return write.steps(prose)
}
