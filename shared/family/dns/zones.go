package dns

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/net/publicsuffix"

	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/dnsname"
)

// zones are the account's hosted zones as one cluster sees them.
type zones struct {
	*cluster.Directory
	site *cluster.Site
	// homes are the private zones that should hold the records that the cluster needs.
	homes []account.Zone
}

// covering returns the private or the public zones in which a name of the cluster could be, the narrowest first.
func (z zones) covering(name string, private bool) []account.Zone {
	return filter(z.Covering(name, private), func(zone account.Zone) bool { return !z.OwnedByAnother(zone.ID, z.site) })
}

// hold reports whether any zone of that kind holds the record, or one that serves in its place.
func (z zones) hold(ctx context.Context, record account.Record, private bool) (bool, error) {
	_, failure := z.Zones()
	for _, zone := range z.covering(record.Name, private) {
		named, err := z.Named(ctx, zone, record.Name)
		if slices.ContainsFunc(named, func(r account.Record) bool { return servesFor(r, record) }) {
			return true, nil
		}
		failure = errors.Join(failure, err)
	}
	return false, failure
}

// isAssociated reports whether a private zone answers in a VPC.
func (z zones) isAssociated(ctx context.Context, zone account.Zone, vpc string) (bool, error) {
	reach, err := z.site.Reader.ZoneReach(ctx, zone.ID)
	return slices.Contains(reach.VPCs, vpc), err
}

// nameServersIn returns the servers to which a zone delegates a name.
func (z zones) nameServersIn(ctx context.Context, zone account.Zone, name string) ([]string, error) {
	named, err := z.Named(ctx, zone, name)
	var servers []string
	for _, record := range filter(named, func(r account.Record) bool { return r.Type == "NS" }) {
		for _, value := range record.ResourceRecords {
			servers = append(servers, dnsname.Canonical(value.Value))
		}
	}
	return servers, err
}

// targets are what a cluster's records can point at: the load balancers of its region, and its PrivateLink endpoints.
type targets struct {
	*cluster.Balancers
	site *cluster.Site
	// endpoints has the host names of the cluster's endpoints, by the control plane's service behind them.
	endpoints map[string][]account.Balancer
	// endpointIDs are all those of the VPC. It is nil where endpoints do not matter, or could not be read.
	endpointIDs  map[string]bool
	endpointsErr error
}

func (t *targets) readEndpoints(ctx context.Context) {
	all, err := t.site.Reader.VPCEndpoints(ctx, "vpc-id", t.site.VPC)
	if err != nil {
		t.endpointsErr = err
		return
	}
	t.endpoints = map[string][]account.Balancer{}
	t.endpointIDs = map[string]bool{}
	for _, endpoint := range all {
		if strings.HasPrefix(strings.ToLower(string(endpoint.State)), "delet") {
			continue
		}
		t.endpointIDs[aws.ToString(endpoint.VpcEndpointId)] = true
		if account.Tag(endpoint.Tags, cluster.OwnershipTag+t.site.ID) == "" {
			continue
		}
		service := account.Tag(endpoint.Tags, "AWSEndpointService")
		for _, entry := range endpoint.DnsEntries {
			host := account.Balancer{DNSName: dnsname.Canonical(aws.ToString(entry.DnsName)), Internal: true}
			t.endpoints[service] = append(t.endpoints[service], host)
		}
	}
}

// endpointOf returns the id in the host name of a VPC endpoint, or "".
func endpointOf(host string) string {
	words := strings.SplitN(host, "-", 3)
	if len(words) < 3 || words[0] != "vpce" || !strings.Contains(host, ".vpce.amazonaws.com") {
		return ""
	}
	return "vpce-" + words[1]
}

// isGone reports whether a host is that of a load balancer or an endpoint that should be listed, and is not.
func (t targets) isGone(host string) bool {
	if id := endpointOf(host); id != "" {
		return t.endpointIDs != nil && !t.endpointIDs[id]
	}
	return t.isUnlisted(host) && t.Unlisted == nil
}

// isUnlisted is isGone for a load balancer, whether or not the lists could be read.
func (t targets) isUnlisted(host string) bool {
	_, region := cluster.BalancerOfHost(host)
	_, listed := t.At(host)
	return !listed && region != "" && region == t.site.Cluster.Region
}

// baseDomain is the domain above a name. Nobody can own the one above example.com or example.co.uk,
// so such a name is its own.
func baseDomain(name string) string {
	_, parent := dnsname.Split(name)
	if suffix, isICANN := publicsuffix.PublicSuffix(parent); parent == suffix && (isICANN || !strings.Contains(parent, ".")) {
		return name
	}
	return parent
}
