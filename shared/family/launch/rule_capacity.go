package launch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/nodespec"
	"clustertrail/shared/internal/platform"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var capacity = launchRule{
	Doc: rule.Doc{
		ID:    "launch.capacity",
		Title: "EC2 has no capacity for the instance types",
		When: "A launch fails with InsufficientInstanceCapacity, UnfulfillableCapacity or no Spot capacity. " +
			"The severity is low once the group has launched.",
		Fix: "Allow more instance types and zones, and use price-capacity-optimized for Spot.",
	},
	Severity: incident.Medium,
	Reads:    groupReads,
	Check:    ofFailure(wordCapacity),
}

func wordCapacity(ctx context.Context, t *target) (f finding) {
	types := t.instanceTypes(ctx)
	scarce := cmp.Or(t.said.Capture("type"), logtext.List(types, 5), "the instance types")
	zones := cmp.Or(logtext.List(t.failure.Zones, 4), "the zone that was asked for")
	f.Say("EC2 had no %s for %s in %s.", lo.Ternary(t.isSpot(), "Spot capacity", "capacity"), scarce, zones)
	if len(types) > 0 {
		f.Cite("The group may use %s: %s.", logtext.Count(len(types), "instance type"), logtext.List(types, 10))
	}
	f.Advise("Allow more instance types and more zones in %s.", t.definition("NodePool"))
	f.Do("Add instance types of the same size from other families and generations, and subnets in more zones.")
	if distribution := lo.FromPtr(t.Group.MixedInstancesPolicy).InstancesDistribution; t.isSpot() && distribution != nil {
		strategy := cmp.Or(aws.ToString(distribution.SpotAllocationStrategy), "lowest-price")
		f.Cite("Its Spot allocation strategy is %s.", strategy)
		if strategy != "price-capacity-optimized" && t.nodegroup == "" {
			f.Do("Use the price-capacity-optimized allocation strategy.",
				t.aws("autoscaling update-auto-scaling-group --auto-scaling-group-name %s --mixed-instances-policy %s",
					t.Pool.Group(), `{"InstancesDistribution":{"SpotAllocationStrategy":"price-capacity-optimized"}}`))
		}
	}
	t.viaNodegroup(&f, "Its types and subnets are fixed, so replace it with a wider one.")
	return f
}

var spotPrice = launchRule{
	Doc: rule.Doc{
		ID:    "launch.spot-price",
		Title: "The maximum Spot price is below the market's",
		When:  "A launch fails because the Spot request's price is lower than the minimum fulfillment price.",
		Fix:   "Remove the maximum price.",
	},
	Check: ofFailure(func(_ context.Context, t *target) (f finding) {
		f.Summary = t.said.Say("The maximum Spot price[[ of ${offered} an hour]] is too low.[[ The price is ${price}.]]")
		f.Advise("Remove the maximum price. Spot then never costs more than On-Demand.")
		f.Do("Clear SpotMaxPrice in the group's mixed instances policy, or MaxPrice in the template's market options.")
		return f
	}),
}

const subnetFullID = "launch.subnet-full"

var subnetFull = launchRule{
	Doc: rule.Doc{
		ID:    subnetFullID,
		Title: "A subnet has no free address for a new node",
		When: "A launch fails with InsufficientFreeAddressesInSubnet; " +
			"or a pool that can grow has under 8 free addresses in its subnets.",
		Fix: "Give the group more subnets, or larger ones.",
	},
	Bites:   incident.NextLaunch,
	Cleared: "The subnets have free addresses.",
	Check: orAhead(func(_ context.Context, t *target) finding {
		subnets := names(append(slices.Clone(t.failure.Subnets), t.said.Capture("subnet"))...)
		f := t.fullSubnets(subnets)
		f.Resource = cmp.Or(t.said.Capture("subnet"), f.Resource)
		return f
	}, checkFreeAddresses),
}

func checkFreeAddresses(_ context.Context, t *target) (findings, error) {
	// On an overlay network, a node takes one address.
	needed := lo.Ternary(platform.Of(t.Cluster).VPCCNI, nodespec.FewAddresses, 1)
	full := t.Group.MaxSize != nil && aws.ToInt32(t.Group.DesiredCapacity) >= *t.Group.MaxSize
	if full || len(t.Subnets) == 0 || t.SubnetsErr != nil {
		return nil, rule.ErrNotApplicable
	}
	var ids, evidence []string
	free := 0
	for _, subnet := range t.Subnets {
		if subnet.AvailableIpAddressCount == nil || aws.ToBool(subnet.Ipv6Native) {
			return nil, rule.ErrNotApplicable
		}
		id, count := aws.ToString(subnet.SubnetId), int(*subnet.AvailableIpAddressCount)
		free += count
		ids = append(ids, id)
		evidence = append(evidence, fmt.Sprintf("%s (%s) has %s.", id, aws.ToString(subnet.CidrBlock),
			logtext.Count(count, "free address")))
	}
	if free >= needed {
		return nil, nil
	}
	f := t.fullSubnets(names(ids...))
	f.Evidence = evidence
	f.Confidence = draft.ConfirmedIf(free == 0 && t.Pool.Group() != "")
	return f.Found()
}

func (t *target) fullSubnets(subnets []string) (f finding) {
	f.Resource = strings.Join(subnets, ",")
	f.Say("There are too few free addresses for a new node in %s.", cmp.Or(logtext.List(subnets, 5), "the subnet"))
	f.Advise("Launch into more subnets, or larger ones.")
	f.Do("A subnet cannot grow. Make a new one, from a secondary range of the VPC if need be, and launch into it too.")
	if t.writer == karpenter {
		f.Do("Tag it so that the subnetSelectorTerms of Karpenter's EC2NodeClass select it.")
	}
	t.viaNodegroup(&f, "Its subnets are fixed, so replace it with one that has the new subnets.")
	if len(subnets) > 0 {
		const query = "NetworkInterfaces[].[Status,length(PrivateIpAddresses),Description]"
		f.Do("See what holds the addresses.",
			t.aws("ec2 describe-network-interfaces --filters %s --query %s --output table", "Name=subnet-id,Values="+f.Resource, query))
	}
	t.share(&f, subnetFullID)
	return f
}
