package dns

import (
	"clustertrail/shared/internal/vpcdns"
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
)

// lookup is a name that a log shows failing to resolve.
type lookup struct {
	Name string `json:"name"`
	// Resolver is an address, or empty if the log does not say.
	Resolver string `json:"resolver,omitempty"`
	Failure  string `json:"failure"`
	// Domain is set when the log itself proves that the name is a cluster's, and Platform if that is not OpenShift.
	Domain   string `json:"domain,omitempty"`
	Platform string `json:"platform,omitempty"`
}

// How a lookup fails when the resolver answers, in Go's words.
const (
	noSuchHost  = "no such host"
	misbehaving = "server misbehaving"
)

var (
	// clusterResolvers are the usual addresses of DNS inside OpenShift and EKS, which asks the nodes' resolver.
	clusterResolvers = []string{"172.30.0.10", "172.20.0.10", "10.100.0.10"}
	// carrierGrade is not private by RFC 1918, but VPCs use it as if it were.
	carrierGrade = netip.MustParsePrefix("100.64.0.0/10")
)

// answered reports whether the resolver was reached at all.
func (l lookup) answered() bool { return l.Failure == noSuchHost || l.Failure == misbehaving }

// askedInPublic reports whether the resolver has an internet address.
func (l lookup) askedInPublic() bool {
	address, _ := netip.ParseAddr(l.Resolver) // No address is none of the internet's.
	return address.Is4() && address.IsGlobalUnicast() && !address.IsPrivate() && !carrierGrade.Contains(address)
}

// compare puts proven names first, so that no number of others crowds them out.
func (l lookup) compare(other lookup) int {
	return cmp.Or(
		cmp.Compare(other.Domain, l.Domain),
		cmp.Compare(l.Name, other.Name),
		cmp.Compare(l.Resolver, other.Resolver),
		cmp.Compare(l.Failure, other.Failure),
	)
}

// failure is "fails at 10.0.0.2: no such host".
func (l lookup) failure() string {
	if l.Resolver == "" {
		return "fails: " + l.Failure
	}
	return "fails at " + l.Resolver + ": " + l.Failure
}

func (l lookup) evidence() string {
	return "In the log, a lookup of " + l.Name + " " + l.failure() + "."
}

// failedLookup is a lookup, with where it was made and which of the cluster's zones should have answered.
type failedLookup struct {
	lookup
	origin
	inPrivate, inPublic records
	// inOwnVPC means that the resolver of the cluster's VPC was asked.
	inOwnVPC bool
}

// origin is where a lookup was made, as far as its resolver's address shows.
type origin struct {
	// vpcs are those whose resolver it may be. Several VPCs can have the same range.
	vpcs []string
	// dhcpSet is the option set that hands the address out, when it is a server of the user's own.
	dhcpSet string
	// anywhere means that the address says nothing, as that of a local stub does, or that doubt kept it from being placed.
	anywhere bool
	doubt    error
}

func placeLookups(ctx context.Context, c *clusterDNS, lookups []lookup) []failedLookup {
	var placed []failedLookup
	for _, l := range lookups {
		from := originOf(ctx, c, l)
		placed = append(placed, failedLookup{
			lookup:    l,
			origin:    from,
			inPrivate: c.records.private().answering(l.Name),
			inPublic:  c.records.public().answering(l.Name),
			inOwnVPC:  slices.Contains(from.vpcs, c.VPC) && from.dhcpSet == "",
		})
	}
	return placed
}

func originOf(ctx context.Context, c *clusterDNS, l lookup) origin {
	address, err := netip.ParseAddr(l.Resolver)
	isLocal := err != nil || address.IsLoopback() || address.IsLinkLocalUnicast()
	switch {
	case !c.Alive:
		return origin{anywhere: isLocal}
	case slices.Contains(clusterResolvers, l.Resolver), isLocal && slices.Contains(c.nodeNames(), l.Name):
		return origin{vpcs: []string{c.VPC}}
	case isLocal:
		return origin{anywhere: true}
	}
	vpcs, failure := c.Reader.VPCs(ctx)
	own, others := split(vpcs, func(vpc ec2.Vpc) bool { return idOf(vpc) == c.VPC })
	for _, group := range [][]ec2.Vpc{own, others} {
		if found := filter(group, func(vpc ec2.Vpc) bool { return vpcdns.ResolvesAt(vpc, address) }); len(found) > 0 {
			return origin{vpcs: distinct(found, idOf)}
		}
	}
	for _, vpc := range append(own, others...) {
		options, err := vpcdns.OptionsOf(ctx, c.Reader, vpc)
		if slices.Contains(options.Servers, l.Resolver) {
			return origin{vpcs: []string{idOf(vpc)}, dhcpSet: options.ID}
		}
		failure = errors.Join(failure, err)
	}
	return origin{anywhere: failure != nil, doubt: failure}
}

func idOf(vpc ec2.Vpc) string { return aws.ToString(vpc.VpcId) }

// askingVPCs returns the cluster's VPC, and any other at whose own resolver a lookup failed.
func (c *clusterDNS) askingVPCs() []string {
	vpcs := lo.Compact([]string{c.VPC})
	for _, l := range c.lookups {
		if len(l.vpcs) == 1 && l.dhcpSet == "" {
			vpcs = appendNew(vpcs, l.vpcs...)
		}
	}
	return vpcs
}

// explains reports whether the fault accounts for a failed lookup, at the resolver where it failed.
func (f fault) explains(l failedLookup) bool {
	switch {
	case !answersAny(f.names, l.Name):
		return false
	case len(l.vpcs) == 0:
		return f.public || len(f.vpcs) > 0 && (l.anywhere || len(l.inPublic) == 0)
	}
	answeredPrivately := l.inOwnVPC && len(l.inPrivate) > 0
	return f.public && !answeredPrivately || lo.Some(l.vpcs, f.vpcs)
}

// seenInVPC returns the evidence of the lookups that failed in a VPC because of the fault.
func (f fault) seenInVPC(lookups []failedLookup) []string {
	explained := filter(lookups, func(l failedLookup) bool { return len(l.vpcs) > 0 && f.explains(l) })
	return distinct(explained, failedLookup.evidence)
}
