package network

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/shared/lazyre"
	"clustertrail/shared/tfplan"
)

const (
	azureVNetType    = "azurerm_virtual_network"
	azureSubnetType  = "azurerm_subnet"
	azureGatewayType = "azurerm_virtual_network_gateway"
)

// azureNetwork is the VNets of a plan, and what joins them.
type azureNetwork struct{ *tfplan.Plan }

// azureVNet has no name when the plan does not say which it is, and no resource when it is outside the plan.
type azureVNet struct {
	name     string
	resource *tfplan.Resource
}

func (v azureVNet) is(other azureVNet) bool {
	if v.resource != nil && other.resource != nil {
		return strings.EqualFold(v.resource.ID(), other.resource.ID())
	}
	return v.name != "" && strings.EqualFold(v.name, other.name)
}

func (v azureVNet) ranges() []netip.Prefix {
	if v.resource == nil {
		return nil
	}
	return parseRanges(v.resource.Get("address_space").Strings()...)
}

var vnetInID = lazyre.New(`(?i)^.*/virtualNetworks/([^/]+)`)

// vnetByID finds a VNet by its id, or by that of one of its subnets.
func (n azureNetwork) vnetByID(id string) azureVNet {
	var name string
	if match := vnetInID.FindStringSubmatch(id); match != nil {
		id, name = match[0], match[1]
	}
	if r := n.Find(azureVNetType, id); r != nil {
		return azureVNet{nameOf(r), r}
	}
	return azureVNet{name: name}
}

// vnetAround finds the VNet that a subnet or a peering names as its own.
func (n azureNetwork) vnetAround(r *tfplan.Resource) azureVNet {
	name := r.Get("virtual_network_name")
	if name.Unknown() {
		return n.vnetByID(name.TargetID(azureVNetType))
	}
	for _, candidate := range n.All(azureVNetType) {
		group, ours := candidate.Get("resource_group_name").String(), r.Get("resource_group_name").String()
		if strings.EqualFold(candidate.Get("name").String(), name.String()) &&
			(group == "" || ours == "" || strings.EqualFold(group, ours)) {
			return azureVNet{nameOf(candidate), candidate}
		}
	}
	return azureVNet{name: name.String()}
}

// azureSubnet has no ranges when the plan does not show them.
type azureSubnet struct {
	name   string
	ranges []netip.Prefix
	vnet   azureVNet
}

func subnetRanges(subnet tfplan.Value) []netip.Prefix {
	if ranges := parseRanges(subnet.Get("address_prefixes").Strings()...); len(ranges) > 0 {
		return ranges
	}
	return parseRanges(subnet.Get("address_prefix").String())
}

func (n azureNetwork) subnet(id tfplan.Value) azureSubnet {
	if r := id.Target(azureSubnetType); r != nil {
		return azureSubnet{name: r.Address, ranges: subnetRanges(r.Value), vnet: n.vnetAround(r)}
	}
	subnet := azureSubnet{vnet: n.vnetByID(id.TargetID(azureVNetType))}
	if subnet.vnet.resource != nil {
		for _, inline := range subnet.vnet.resource.Get("subnet").List() {
			if id.String() != "" && strings.EqualFold(inline.Get("id").String(), id.String()) {
				subnet.name, subnet.ranges = subnet.vnet.name+"/"+inline.Get("name").String(), subnetRanges(inline)
			}
		}
	}
	return subnet
}

type peering struct {
	*tfplan.Resource
	local, remote azureVNet
}

func (n azureNetwork) peerings() []peering {
	return lo.Map(n.All("azurerm_virtual_network_peering"), func(r *tfplan.Resource, _ int) peering {
		return peering{r, n.vnetAround(r), n.vnetByID(r.Get("remote_virtual_network_id").TargetID(azureVNetType))}
	})
}

// beyond returns the other side, if one side is the VNet.
func (p peering) beyond(v azureVNet) (azureVNet, bool) {
	if p.local.is(v) {
		return p.remote, true
	}
	return p.local, p.remote.is(v)
}

// joinsManagedVNet reports whether one side is a VNet that AKS made, which is then connected after all.
func (p peering) joinsManagedVNet() bool {
	return slices.ContainsFunc([]azureVNet{p.local, p.remote}, func(v azureVNet) bool {
		return managedVNetName.MatchString(v.name) ||
			v.resource != nil && v.resource.Get("resource_group_name").Target(aksCluster) != nil
	})
}

var managedVNetName = lazyre.New(`^aks-vnet-\d{8}$`)

func (n azureNetwork) vnetOfGateway(gateway *tfplan.Resource) azureVNet {
	return n.subnet(gateway.Get("ip_configuration").Get("subnet_id")).vnet
}

// gatewayMayServe is false only when the plan shows every gateway to be in some other VNet.
func (n azureNetwork) gatewayMayServe(vnets []azureVNet) bool {
	gateways := n.All(azureGatewayType)
	return len(gateways) == 0 || slices.ContainsFunc(gateways, func(gateway *tfplan.Resource) bool {
		home := n.vnetOfGateway(gateway)
		return slices.ContainsFunc(vnets, func(v azureVNet) bool { return v.name == "" || home.name == "" || v.is(home) })
	})
}

// connection is a gateway or a peering, and the VNet that it connects.
type connection struct {
	Through string `json:"through"`
	// VNet is its name and range, as far as the plan shows them.
	VNet string `json:"vnet"`
	// Reserved means that AKS cannot use that VNet.
	Reserved bool `json:"reserved,omitempty"`
	// Subnets are those of the VNet that could hold nodes, by address and range.
	Subnets []string `json:"subnets,omitempty"`
	// ClientPool is set for a gateway that serves point-to-site clients and no site.
	ClientPool string `json:"client_pool,omitempty"`

	vnet azureVNet
}

// connection returns where a cluster without a subnet was presumably meant to be, or nil.
func (n azureNetwork) connection() *connection {
	var c *connection
	peerings := n.peerings()
	switch gateways := n.All(azureGatewayType); {
	case slices.ContainsFunc(peerings, peering.joinsManagedVNet):
		return nil
	case len(gateways) > 0:
		c = &connection{Through: gateways[0].Address, vnet: n.vnetOfGateway(gateways[0])}
		if len(n.All("azurerm_virtual_network_gateway_connection")) == 0 {
			c.ClientPool = join(parseRanges(gateways[0].Get("vpn_client_configuration").Get("address_space").Strings()...))
		}
	case len(peerings) > 0:
		c = &connection{Through: peerings[0].Address, vnet: peerings[0].local}
	default:
		return nil
	}
	// A spoke that AKS can use is a better home than a hub that it cannot.
	for _, p := range peerings {
		if far, isPeer := p.beyond(c.vnet); isPeer && c.vnet.isReserved() && len(far.ranges()) > 0 && !far.isReserved() {
			c.Through, c.vnet = p.Address, far
		}
	}
	c.VNet, c.Reserved = "a VNet outside the plan", c.vnet.isReserved()
	if c.vnet.name != "" {
		c.VNet = strings.TrimSuffix(fmt.Sprintf("VNet %s (%s)", c.vnet.name, join(c.vnet.ranges())), " ()")
	}
	for _, subnet := range n.All(azureSubnetType) {
		if !slices.Contains(serviceSubnets, subnet.Get("name").String()) && n.vnetAround(subnet).is(c.vnet) {
			c.Subnets = append(c.Subnets, fmt.Sprintf("%s (%s)", subnet.Address, join(subnetRanges(subnet.Value))))
		}
	}
	return c
}

// serviceSubnets are the names that Azure keeps for its own appliances.
var serviceSubnets = []string{
	"GatewaySubnet", "AzureFirewallSubnet", "AzureFirewallManagementSubnet", "AzureBastionSubnet", "RouteServerSubnet",
}

func (v azureVNet) isReserved() bool {
	return slices.ContainsFunc(v.ranges(), func(cidr netip.Prefix) bool {
		return slices.ContainsFunc(aksReserved, cidr.Overlaps)
	})
}
