package node

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/nodespec"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

const publicCIDRsID = "node.public-access-cidrs"

var publicAccessCIDRs = nodeRule{
	Doc: rule.Doc{
		ID:    publicCIDRsID,
		Title: "The public endpoint does not admit the nodes",
		When: "The private endpoint is off, and the public address of the instance or its NAT gateway is outside " +
			"publicAccessCidrs.",
		Fix: "Turn private access on, or add the address.",
	},
	Bites:    incident.AtOnce,
	Outranks: timeoutRules,
	Replaces: fatalLineRules,
	Reads:    networkReads,
	Cleared:  "The endpoint's list of public addresses does not keep the node out.",
	Check:    onlyIf(unregistered, checkPublicAccess),
}

func checkPublicAccess(ctx context.Context, t *target) ([]finding, error) {
	described, err := t.eks(ctx)
	admitted := described.ResourcesVpcConfig.PublicAccessCidrs
	open := len(admitted) == 0 || slices.Contains(admitted, "0.0.0.0/0")
	if err != nil || open || described.ResourcesVpcConfig.EndpointPrivateAccess || t.reachedAPI() {
		return nil, err
	}
	out, err := t.egressOf(ctx, t.Subnet)
	var addresses []string
	owner := out.Target
	switch {
	case out.via("igw") && t.PublicAddress != "":
		addresses, owner = []string{t.PublicAddress}, t.Instance
	case out.via("nat"):
		gateway, _ := t.natGateway(ctx, out.Target) // The rule about routes reports the failure.
		addresses = lo.FilterMap(gateway.NatGatewayAddresses, func(a ec2.NatGatewayAddress, _ int) (string, bool) {
			return aws.ToString(a.PublicIp), a.PublicIp != nil
		})
	}
	if len(addresses) == 0 || t.data.Proxy {
		return nil, cmp.Or(err, rule.ErrNotApplicable)
	}
	for _, ip := range addresses {
		if slices.ContainsFunc(admitted, func(cidr string) bool { return nodespec.Range(cidr).Overlaps(nodespec.Range(ip)) }) {
			return nil, nil
		}
	}

	f := draft.New(t.unlessProxied(incident.Confirmed), logtext.List(addresses, 4))
	if described.KubernetesNetworkConfig.IpFamily == eks.IpFamilyIpv6 {
		f.Confidence = incident.Possible // The node may reach the endpoint over IPv6.
	}
	f.Say("Nodes reach the cluster's public endpoint from %s, which its publicAccessCidrs do not admit.", f.Resource)
	f.Cite("Traffic from %s leaves with the public address of %s: %s.", t.Subnet, owner, f.Resource)
	f.Cite("endpointPrivateAccess is off, and publicAccessCidrs is %s.", logtext.List(admitted, 10))
	f.Advise("Turn the private endpoint on, or add %s/32 to publicAccessCidrs.", addresses[0])
	access := map[string]any{"endpointPrivateAccess": true, "endpointPublicAccess": true, "publicAccessCidrs": admitted}
	f.Do("Turn it on, so that nodes no longer depend on the list. The cluster's security group must admit them on 443.",
		t.aws("eks update-cluster-config --name %s --resources-vpc-config %s", t.cluster.Name, awscli.JSON(access)))
	f.Blame(append(nodespec.EC2Refs(out.table.ID, out.Target), t.clusterRef())...)
	f.Share(publicCIDRsID, t.cluster.Key())
	return f.Found()
}

var subnetFull = nodeRule{
	Doc: rule.Doc{
		ID:    "node.subnet-full",
		Title: "The subnet has no addresses left for pods",
		When:  "An EKS node is NotReady, has no secondary addresses, and its subnet has almost none free.",
		Fix:   "Use another subnet, or lower the warm IP target.",
	},
	Outranks: []string{"node.cni-not-ready", "node.pod-addresses"},
	Reads:    networkReads,
	Cleared:  "The subnet has free addresses.",
	Check:    onlyIf(inSubnet, checkFreeAddresses),
}

func checkFreeAddresses(ctx context.Context, t *target) ([]finding, error) {
	if !t.Platform.VPCCNI || t.verdict.state != notReady || t.hasTraces(ctx, t.spec) {
		return nil, rule.ErrNotApplicable
	}
	subnet, err := t.subnet(ctx, t.Subnet)
	if subnet.AvailableIpAddressCount == nil || *subnet.AvailableIpAddressCount >= nodespec.FewAddresses {
		return nil, err
	}
	free := int(*subnet.AvailableIpAddressCount)
	f := draft.New(draft.ConfirmedIf(free == 0), t.Subnet)
	f.Say("%s has run out of addresses, so the VPC CNI gets none for pods and the node stays NotReady.", t.Subnet)
	f.Cite("%s (%s) has %s.", t.Subnet, aws.ToString(subnet.CidrBlock), logtext.Count(free, "free address"))
	f.Cite("%s has no secondary addresses.", t.Instance)
	f.Advise("Launch into a subnet with room, or have nodes hold fewer spare addresses.")
	f.Do("Have the nodes give back their spare addresses.",
		"kubectl -n kube-system set env daemonset aws-node WARM_IP_TARGET=2 MINIMUM_IP_TARGET=4")
	return f.Found()
}
