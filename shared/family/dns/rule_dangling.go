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
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var danglingTarget = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    "dns.dangling-target",
		Title: "A record points at a load balancer or an endpoint that is gone",
		When: "A cluster's alias or CNAME names a load balancer of its region, or a hosted control plane's VPC endpoint, " +
			"that is not listed and does not resolve in public.",
		Fix: "Point the record at the cluster's present load balancer, or delete it. An endpoint must be created again.",
	},
	Bites:   incident.AtOnce,
	Cleared: "Every record's load balancer exists.",
	Check: check(func(ctx context.Context, c *clusterDNS) (faults []fault, _ error) {
		failure := errors.Join(c.targets.Unlisted, c.targets.endpointsErr)
		suspects := filter(c.records, func(r cluster.ZoneRecord) bool { return c.targets.isGone(r.Host()) })
		if len(c.history.calls)+len(c.lookups) == 0 {
			// With --policy=upsert-only, external-dns leaves the record of every Ingress that is deleted.
			wanted := filter(suspects, func(r cluster.ZoneRecord) bool { return r.Claim == nil || len(successorsOf(c, r)) > 0 })
			if len(wanted) < len(suspects) {
				failure = cmp.Or(failure, rule.ErrNotApplicable)
			}
			suspects = wanted
		}
		slices.SortStableFunc(suspects, func(a, b cluster.ZoneRecord) int { return c.byImportance(a.Name, b.Name) })
		byHost := lo.PartitionBy(suspects, cluster.ZoneRecord.Host)
		for n, pointing := range byHost {
			if len(faults) == maxDangling {
				more := logtext.Count(len(byHost)-n, "more load balancer")
				return faults, draft.Gap("Records point at %s that may be gone. They are checked once these are repaired.", more)
			}
			// One that is not listed and yet resolves is another account's.
			if answer, _ := c.Reader.PublicDNS(ctx, pointing[0].Host(), "A"); len(answer.Values) == 0 {
				faults = append(faults, dangling(c, pointing, answer.Rcode == account.NXDomain))
			}
		}
		return faults, failure
	}),
}

// maxDangling is how many dead targets are reported at once.
const maxDangling = 6

func dangling(c *clusterDNS, pointing records, proven bool) fault {
	host := pointing[0].Host()
	f := fault{Finding: draft.New(draft.ConfirmedIf(proven), pointing[0].Name), zoneID: pointing[0].Zone.ID}
	f.names = pointing.names()
	for _, record := range pointing {
		f.failsIn(c, record.Zone.Private)
		f.causes = appendNew(f.causes, c.history.writesOf(record)...)
		f.Cite("In %s, %s points at %s.", zoneLabel(record.Zone), record.Name, host)
		f.Ties.ExplainedBy = append(f.Ties.ExplainedBy, writerTies(c, record)...)
	}
	what, unlisted := "a load balancer", "Neither list of load balancers in "+c.region()+" has it"
	if id := endpointOf(host); id != "" {
		what, unlisted = "a VPC endpoint", c.VPC+" has no endpoint "+id
		f.causes = c.history.calls.latest(func(one *call) bool { return slices.Contains(one.Endpoints, id) })
		f.Blame(incident.EC2Resource(id))
	}
	f.detail = withVerb(f.names, "points", "point") + " at " + what + " that is gone"
	f.Say("%s: %s.", f.detail, host)
	f.Evidence = shortened(f.Evidence)
	if proven {
		f.Cite("%s, and public DNS answers NXDOMAIN for it.", unlisted)
	} else {
		f.Cite("%s, but it could be another account's.", unlisted)
	}
	f.Evidence = append(f.Evidence, f.causes.first().evidence()...)
	f.Fix = repairDangling(c, pointing)
	return f
}

func repairDangling(c *clusterDNS, pointing records) incident.Fix {
	var repoint, remove editsByZone
	var successors []string
	for _, record := range pointing {
		if present := successorsOf(c, record); len(present) > 0 {
			repoint.add(record.Zone, actionUpsert, pointedAt(record.Record, present[0], c.region()))
			successors = appendNew(successors, present[0].DNSName)
		} else {
			remove.add(record.Zone, actionDelete, records{record}.withClaims()...)
		}
	}
	fix := draft.Fix("Point it at the cluster's present target, " + logtext.List(successors, 2) + ".")
	fix.Steps = repoint.steps("Repoint it in")
	switch {
	case len(remove.zones) == 0:
		return fix
	case endpointOf(pointing[0].Host()) != "":
		return draft.Fix("Get the control plane's VPC endpoint created again. Nodes cannot reach the API without it.",
			incident.Do("The control plane operator creates the endpoint and updates the records. See whether it has:",
				awscli.Command(c.region(), "ec2 describe-vpc-endpoints --filters %s Name=tag-key,Values=AWSEndpointService",
					"Name=vpc-id,Values="+c.VPC)),
			"If not, look for denied calls by its role. On ROSA, open a Red Hat support case. "+
				"On HyperShift, read the conditions of the cluster's AWSEndpointService in the management cluster.",
			"Exclude endpoints with the tag AWSEndpointService from the clean-up that deleted it.")
	case len(successors) == 0:
		fix.Summary = "Delete the record, or point it at one of the cluster's present load balancers."
	}
	others := distinct(c.targets.Of(c.Site), func(b account.Balancer) string { return b.DNSName })
	fix.Steps = append(fix.Steps, remove.steps("If the name is no longer wanted, delete it from")...)
	fix.Steps = append(fix.Steps, incident.Do("If it is wanted, create the Ingress or Service behind it again. "+
		"The cluster's other load balancers are: "+cmp.Or(logtext.List(others, 4), "none")+"."))
	return fix
}

// successorsOf returns what now does the job of a record's target.
func successorsOf(c *clusterDNS, record cluster.ZoneRecord) []account.Balancer {
	if n, needed := c.needs.of(record.Name, record.Zone.Private); needed {
		return n.targets
	}
	if record.Claim != nil {
		return c.targets.Serving(c.Site, record.Claim.Object)
	}
	return nil
}

// writerTies link a finding about a record to a denial of its writer, on that zone or on no zone in particular.
func writerTies(c *clusterDNS, record cluster.ZoneRecord) []incident.Tie {
	writer := cluster.ExternalDNS
	switch {
	case record.Name == cluster.Apps+c.Domain:
		writer = cluster.IngressOperator
	case record.Claim == nil:
		return nil
	}
	return []incident.Tie{
		incident.RecordWriter(c.Cluster.Account, c.Cluster.Name, writer, record.Zone.ID),
		incident.RecordWriter(c.Cluster.Account, c.Cluster.Name, writer, ""),
	}
}
