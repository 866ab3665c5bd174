package network

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/internal/sorted"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/routes"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var noRoute = rule.Rule[*clusterLayout]{
	Doc: rule.Doc{
		ID:    "net.no-route",
		Title: "The nodes' subnets lack a new route",
		When: "A route table of the cluster's VPC was given a remote range, and five minutes on a subnet with running nodes " +
			"has nothing for it but a default route to the internet, or a blackhole.",
		Fix: "Add the route, or route propagation, to the tables that lack it.",
	},
	Symptom: "Nodes have no route to a remote network",
	Cleared: "Every subnet with nodes has the new routes.",
	Check: func(_ context.Context, c *clusterLayout) ([]incident.Finding, error) {
		if len(c.added) == 0 || !c.running {
			return nil, rule.ErrNotApplicable
		}
		missing, err := missingRoutes(c)
		if len(missing) == 0 {
			return nil, err
		}
		f := draft.New(incident.Likely, missing[0].table.ID)
		var tables, destinations, sources []string
		for _, m := range missing {
			destination := m.wanted.Destination
			tables = append(tables, m.table.ID)
			destinations = append(destinations, destination.String())
			f.Evidence = append(f.Evidence, m.evidence())
			sources = append(sources, fmt.Sprintf("%s routes %s to %s.", m.source.ID, destination, m.wanted.Target))
			sources = append(sources, c.addedBy(destination)...)
			if c.isInternal(destination) {
				sources = append(sources,
					fmt.Sprintf("A route alone may not help: %s is inside the cluster's pod or service range.", destination))
			}
			f.Then(m.repair(c.Cluster.Region))
			f.Blame(incident.EC2Resource(m.table.ID))
			for _, r := range m.table.Routes {
				if r.Destination.Bits() == 0 {
					f.Blame(incident.EC2Resource(r.Target))
				}
			}
			f.Ties.Watches = append(f.Ties.Watches, incident.EC2Resource(m.source.ID))
		}
		lacking, lacked := logtext.List(sorted.Set(tables), 6), logtext.List(sorted.Set(destinations), 4)
		f.Say("The VPC was given a route to %s, but the cluster's nodes use %s, where there is no working route for it.",
			lacked, lacking)
		f.Evidence = append(f.Evidence, sorted.Set(sources)...)
		f.Advise("If the nodes should reach %s, add the route to %s.", lacked, lacking)
		return f.FoundDespite(err)
	},
}

// missingRoute is a new route that a table of the nodes lacks.
type missingRoute struct {
	table nodeTable
	// wanted is the route as the source table has it.
	wanted routes.Route
	source routes.Table
	// instead is what the nodes' table has for it, if anything.
	instead routes.Route
}

func missingRoutes(c *clusterLayout) (missing []missingRoute, failure error) {
	if !c.running {
		return nil, nil
	}
	// The ranges of a prefix list are not read. A gateway endpoint's are known to be AWS's own.
	isPrefixList := func(r routes.Route) bool { return !r.Destination.IsValid() && !r.Blackhole && r.Kind() != "vpce" }
	for _, m := range wantedRoutes(c) {
		for _, m.table = range c.tables {
			m.instead, _ = m.table.For(m.wanted.Destination)
			switch {
			case !m.isMissing():
			case slices.ContainsFunc(m.table.Routes, isPrefixList):
				doubt := draft.Gap("Could not tell whether a prefix list in %s covers %s.", m.table.ID, m.wanted.Destination)
				failure = errors.Join(failure, doubt)
			default:
				missing = append(missing, m)
			}
		}
	}
	return missing, failure
}

// wantedRoutes returns each new destination that is still routed, from one table that has it, working if any is.
func wantedRoutes(c *clusterLayout) []missingRoute {
	wanted := map[netip.Prefix]missingRoute{}
	for _, table := range c.allTables {
		for _, added := range c.added {
			route, has := added.in(table)
			// No packet of the cluster would take a route into its own ranges, even if that were mended.
			if !has || route.Blackhole && c.isInternal(route.Destination) {
				continue
			}
			if other, known := wanted[route.Destination]; !known || other.wanted.Blackhole {
				wanted[route.Destination] = missingRoute{wanted: route, source: table}
			}
		}
	}
	return slices.SortedFunc(maps.Values(wanted), func(a, b missingRoute) int {
		return a.wanted.Destination.Compare(b.wanted.Destination)
	})
}

// isInternal reports whether a destination lies inside the cluster's own pod or service range.
func (l *layout) isInternal(destination netip.Prefix) bool {
	return slices.ContainsFunc(l.Ranges, func(own span) bool {
		return (own.Role == pods || own.Role == services) && covers(own.CIDR, destination)
	})
}

func (m missingRoute) isMissing() bool {
	// A route for a part of the range shows that someone chose what these nodes reach, unless the source has it too.
	chosen := slices.ContainsFunc(m.table.Routes, func(r routes.Route) bool {
		isPart := r.Destination.IsValid() && !r.Blackhole && r.Target != "local" && covers(m.wanted.Destination, r.Destination)
		return isPart && (r.Destination == m.wanted.Destination || !slices.Contains(m.source.Routes, r))
	})
	switch {
	case chosen:
		return false
	case m.wanted.Blackhole:
		return m.instead.Blackhole && m.instead.Destination == m.wanted.Destination
	}
	return m.instead.Blackhole || !m.instead.Destination.IsValid() || m.instead.Destination.Bits() == 0 && m.instead.ToInternet()
}

func (m missingRoute) evidence() string {
	has := "no route"
	switch {
	case m.instead.Blackhole:
		has = fmt.Sprintf("only a blackhole (%s to %s)", m.instead.Destination, m.instead.Target)
	case m.instead.Destination.IsValid():
		has = "only its default route to " + m.instead.Target
	}
	subnets := logtext.List(m.table.subnets, 6)
	return fmt.Sprintf("%s has %s for %s, and nodes run in %s.", m.table.ID, has, m.wanted.Destination, subnets)
}

var targetFlags = map[string]string{"vgw": "--gateway-id", "tgw": "--transit-gateway-id", "pcx": "--vpc-peering-connection-id"}

func (m missingRoute) repair(region string) incident.Step {
	table, target, destination := m.table.ID, m.wanted.Target, m.wanted.Destination
	verb, destinationFlag := "create-route", "--destination-cidr-block"
	if destination.Addr().Is6() {
		destinationFlag = "--destination-ipv6-cidr-block"
	}
	switch {
	case m.wanted.Blackhole:
		return incident.Do("Attach " + target + " to the VPC again, or point the route in " + table + " at a working target.")
	case m.instead.Destination == destination:
		verb = "replace-route"
	case m.wanted.Propagated:
		return incident.Do("Turn on route propagation in "+table+":",
			awscli.Command(region, "ec2 enable-vgw-route-propagation --route-table-id %s --gateway-id %s", table, target))
	}
	return incident.Do(fmt.Sprintf("Route %s in %s:", destination, table), awscli.Command(region,
		"ec2 "+verb+" --route-table-id", table, destinationFlag, destination.String(), targetFlags[m.wanted.Kind()], target))
}
