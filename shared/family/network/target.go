package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/internal/sorted"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/platform"
	"clustertrail/shared/internal/routes"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

// controlPlaneAddresses is how many free addresses EKS wants in each of a cluster's subnets.
const controlPlaneAddresses = 6

// clusterLayout is what the rules judge: a layout, completed from the account that the cluster is or will be in.
// The rules read nothing more.
type clusterLayout struct {
	layout
	// vpc is empty until it is known. allTables are its route tables, and tables those that the Subnets use.
	vpc       string
	allTables []routes.Table
	tables    []nodeTable
	// running means that Subnets are those in which nodes run.
	running bool
	// added are the new routes in its VPC.
	added []newRoute
	// unread is what failed while it was completed.
	unread error
}

// nodeTable is a route table, and those of the nodes' subnets that use it.
type nodeTable struct {
	routes.Table
	subnets []string
}

func (c *clusterLayout) note(err error) { c.unread = errors.Join(c.unread, err) }

func controlPlaneDemand(subnet, cidr string, free int) demand {
	return demand{
		Range:  "subnet " + subnet + " " + cidr,
		Unit:   "free address",
		Need:   controlPlaneAddresses,
		Have:   free,
		Enough: 27,
		Sums: []string{"EKS puts the control plane's network interfaces in the cluster's subnets, " +
			"and adds more in an upgrade."},
		Otherwise: "free some of its addresses",
	}
}

// readSubnets learns the VPC from the subnets and, for EKS, whether they have room.
func (c *clusterLayout) readSubnets(ctx context.Context, reader *account.Reader) {
	if len(c.Subnets) == 0 {
		return
	}
	if len(c.Subnets) > maxFilter {
		c.Subnets = c.Subnets[:maxFilter]
		c.note(draft.Gap("Only the first %d of the cluster's subnets were checked.", maxFilter))
	}
	subnets, err := reader.Subnets(ctx, "subnet-id", c.Subnets...)
	if err != nil {
		c.note(err)
		return
	}
	var found []string
	for _, subnet := range subnets {
		id := aws.ToString(subnet.SubnetId)
		found = append(found, id)
		c.vpc = aws.ToString(subnet.VpcId)
		if free := subnet.AvailableIpAddressCount; platform.Of(&c.Cluster).EKSAPI && free != nil && subnet.CidrBlock != nil {
			d := controlPlaneDemand(id, *subnet.CidrBlock, int(*free))
			c.Demands = append(slices.DeleteFunc(c.Demands, func(other demand) bool { return other.Range == d.Range }), d)
		}
	}
	if missing := lo.Without(c.Subnets, found...); len(missing) > 0 {
		c.Subnets = sorted.Set(found)
		c.note(draft.Gap("Could not check %s: not found in this account and region.", logtext.List(missing, 5)))
	}
}

// readVPC adds the VPC's ranges, unless a file has given them, and its route tables.
func (c *clusterLayout) readVPC(ctx context.Context, reader *account.Reader) {
	if c.vpc != "" && !c.has(machines) {
		vpc, err := reader.VPC(ctx, c.vpc)
		c.note(err)
		texts := []string{aws.ToString(vpc.CidrBlock)}
		for _, extra := range vpc.CidrBlockAssociationSet {
			if extra.CidrBlockState == nil || extra.CidrBlockState.State == ec2.VpcCidrBlockStateCodeAssociated {
				texts = append(texts, aws.ToString(extra.CidrBlock))
			}
		}
		c.add(machines, "the CIDR block of "+c.vpc, parseRanges(texts...)...)
	}
	c.assumeEKSServices()
	if c.vpc != "" && len(c.Subnets) > 0 {
		c.readTables(ctx, reader)
	}
}

func (c *clusterLayout) readTables(ctx context.Context, reader *account.Reader) {
	described, err := reader.RouteTables(ctx, "vpc-id", c.vpc)
	if err != nil {
		c.note(err)
		return
	}
	for _, table := range described {
		c.allTables = append(c.allTables, routes.Read(table))
	}
	for _, subnet := range c.Subnets {
		table, found := routes.OfSubnet(described, subnet)
		switch at := slices.IndexFunc(c.tables, func(t nodeTable) bool { return t.ID == table.ID }); {
		case !found:
			c.note(rule.Gap("Could not find the route table of " + subnet + "."))
		case at >= 0:
			c.tables[at].subnets = append(c.tables[at].subnets, subnet)
		default:
			c.tables = append(c.tables, nodeTable{table, []string{subnet}})
		}
	}
	c.addRoutedRemotes()
}

// addRoutedRemotes notes a remote range once for each target by which the nodes reach it.
func (c *clusterLayout) addRoutedRemotes() {
	var reached []remote
	for _, table := range c.tables {
		for _, route := range table.Routes {
			if route.Destination.IsValid() && route.OffSite() && !route.Blackhole {
				reached = append(reached, remote{CIDR: route.Destination, Target: route.Target, Source: table.ID})
			}
		}
	}
	for _, same := range lo.PartitionBy(reached, func(far remote) string { return far.CIDR.String() + far.Target }) {
		same[0].Source = logtext.List(lo.Map(same, func(far remote, _ int) string { return far.Source }), 6)
		c.Remotes = append(c.Remotes, same[0])
	}
}

const eksServiceSetting = "kubernetesNetworkConfig.serviceIpv4Cidr"

func (c *clusterLayout) describeEKS(reader *account.Reader, described eks.Cluster) {
	c.Cluster = *cluster.OfEKS(reader, described)
	if vpc := described.ResourcesVpcConfig; vpc != nil {
		c.vpc = cmp.Or(c.vpc, aws.ToString(vpc.VpcId))
		if len(c.Subnets) == 0 {
			c.Subnets = sorted.Set(vpc.SubnetIds)
		}
	}
	config := cmp.Or(described.KubernetesNetworkConfig, new(eks.KubernetesNetworkConfigResponse))
	c.add(services, eksServiceSetting, parseRanges(aws.ToString(config.ServiceIpv4Cidr), aws.ToString(config.ServiceIpv6Cidr))...)
	if config.IpFamily != eks.IpFamilyIpv6 {
		c.ServicesLeftToEKS = eksServiceSetting
	}
}

// readOwnRanges adds an OpenShift cluster's pod and service ranges, or else the defaults. EKS's are known already.
// It returns why they were not seen.
func (c *clusterLayout) readOwnRanges(ctx context.Context, reader *account.Reader) error {
	switch row := platform.Of(&c.Cluster); {
	case row.EKSAPI:
		return nil
	case !row.NetworkConfig:
		return rule.Gap("Could not check the pod and service ranges of " + c.Cluster.Name + ": no AWS API shows them.")
	}
	network, err := reader.OpenShiftNetwork(ctx, c.Cluster.Name)
	add := func(r role, setting, usual string, seen []string) {
		c.add(r, setting, parseRanges(seen...)...)
		// The installer refuses a range that overlaps the machines', so such a default is not in use.
		if !slices.ContainsFunc(c.Ranges, func(s span) bool { return s.CIDR.Overlaps(netip.MustParsePrefix(usual)) }) {
			c.assume(r, usual, setting, incident.Possible)
		}
	}
	add(pods, "clusterNetwork", defaultClusterNetwork, network.Pods)
	add(services, "serviceNetwork", defaultServiceNetwork, network.Services)
	return err
}

// addedBy says who added the routes to a destination, a line for each caller.
func (c *clusterLayout) addedBy(destination netip.Prefix) []string {
	var lines []string
	for _, added := range c.added {
		if added.Destination == destination {
			lines = append(lines, fmt.Sprintf("The route to %s was added by %s.", destination, added.By))
		}
	}
	return sorted.Set(lines)
}
