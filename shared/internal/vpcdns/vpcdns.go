// Package vpcdns reads how the hosts of a VPC resolve names.
package vpcdns

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/shared/account"
)

// Attribute is one of the two switches that a VPC's DNS depends on.
type Attribute struct {
	Name ec2.VpcAttributeName
	flag string
}

// Support must be on before Hostnames can be.
var (
	Support   = Attribute{ec2.VpcAttributeNameEnableDnsSupport, "--enable-dns-support"}
	Hostnames = Attribute{ec2.VpcAttributeNameEnableDnsHostnames, "--enable-dns-hostnames"}
)

// IsOff is false unless the attribute was read.
func (a Attribute) IsOff(ctx context.Context, r *account.Reader, vpc string) (bool, error) {
	on, err := r.VPCAttribute(ctx, vpc, a.Name)
	return !on && err == nil, err
}

// TurnOn is the command that switches it on.
func (a Attribute) TurnOn(region, vpc string) string {
	return awscli.Command(region, "ec2 modify-vpc-attribute --vpc-id", vpc, a.flag, `{"Value":true}`)
}

// Options are what a VPC's DHCP option set says of DNS.
type Options struct {
	ID     string
	Domain string
	// Servers are all that it lists, and Own those that are not Amazon's resolver.
	Servers, Own []string
}

// OnlyOwn reports whether hosts never ask Amazon's resolver.
func (o Options) OnlyOwn() bool { return len(o.Own) > 0 && len(o.Own) == len(o.Servers) }

// amazonResolver has the names that Amazon's resolver has in every VPC.
var amazonResolver = []string{"AmazonProvidedDNS", "169.254.169.253", "fd00:ec2::253"}

// OptionsOf reads a VPC's option set.
func OptionsOf(ctx context.Context, r *account.Reader, vpc ec2.Vpc) (Options, error) {
	o := Options{ID: aws.ToString(vpc.DhcpOptionsId)}
	if o.ID == "" {
		return o, nil
	}
	values, err := r.DHCPOptions(ctx, o.ID)
	o.Domain = lo.FirstOrEmpty(words(values["domain-name"]))
	o.Servers = words(values["domain-name-servers"])
	o.Own = lo.Reject(o.Servers, func(server string, _ int) bool {
		address, _ := netip.ParseAddr(server) // A name is no address of the VPC.
		return slices.Contains(amazonResolver, server) || ResolvesAt(vpc, address)
	})
	return o, err
}

// words splits values too, since one may hold a whole list.
func words(values []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(values, " "), ",", " "))
}

// Resolver is the address of Amazon's resolver in a VPC's range: the first, plus two.
func Resolver(cidr *string) netip.Addr {
	prefix, _ := netip.ParsePrefix(aws.ToString(cidr)) // No range gives no address.
	return prefix.Masked().Addr().Next().Next()
}

// ResolvesAt reports whether Amazon's resolver has that address in any of a VPC's ranges.
func ResolvesAt(vpc ec2.Vpc, address netip.Addr) bool {
	inBlock := func(block ec2.VpcCidrBlockAssociation) bool { return Resolver(block.CidrBlock) == address }
	return address.IsValid() && (Resolver(vpc.CidrBlock) == address || slices.ContainsFunc(vpc.CidrBlockAssociationSet, inBlock))
}
