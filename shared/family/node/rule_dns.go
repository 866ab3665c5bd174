package node

import (
	"context"
	"errors"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/vpcdns"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

const vpcDNSID = "node.vpc-dns"

var vpcDNS = nodeRule{
	Doc: rule.Doc{
		ID:    vpcDNSID,
		Title: "DNS in the VPC does not serve nodes",
		When: "enableDnsSupport is off; or, with a private endpoint, " +
			"enableDnsHostnames is off or DHCP lacks AmazonProvidedDNS; " +
			"or a custom DHCP domain name misnames nodes of a 1.26 Amazon Linux 2 AMI from before v20230501.",
		Fix: "Turn the attribute on, or use the default DHCP options or a newer AMI.",
	},
	Bites:    incident.NextLaunch,
	Outranks: timeoutRules,
	Replaces: fatalLineRules,
	Reads:    networkReads,
	Cleared:  "DNS is on in the VPC.",
	Check:    onlyIf(unregistered, checkDNS),
}

func checkDNS(ctx context.Context, t *target) ([]finding, error) {
	described, clusterErr := t.eks(ctx)
	private := described.ResourcesVpcConfig.EndpointPrivateAccess && !t.reachedAPI()
	options, optionsErr := t.dhcp(ctx)
	f := draft.New(incident.Confirmed, t.VPC)
	f.Share(vpcDNSID, t.VPC)

	off, err := vpcdns.Support.IsOff(ctx, t.r, t.VPC)
	if off {
		// Resolvers of one's own may not need it.
		if (optionsErr != nil || options.OnlyOwn()) && !private {
			f.Confidence = lo.Ternary(t.isNext(), incident.Possible, incident.Likely)
		}
		return t.attributeOff(f, vpcdns.Support, "its resolver answers nothing")
	}
	unread := errors.Join(err, optional(clusterErr), optionsErr)
	if private {
		off, err := vpcdns.Hostnames.IsOff(ctx, t.r, t.VPC)
		if off {
			return t.attributeOff(f, vpcdns.Hostnames, "the cluster's private endpoint does not resolve there")
		}
		unread = errors.Join(unread, err)
	}
	ownDomain := options.Domain != "" && options.Domain != "ec2.internal" && !strings.HasSuffix(options.Domain, ".compute.internal")
	switch {
	case t.image.minor == 26 && t.image.al2Before("20230501") && ownDomain:
		f.Confidence = incident.Likely
		f.Say("The DHCP domain-name of %s is %s, after which %s names its node; EKS accepts only the EC2 private DNS name.",
			t.VPC, options.Domain, t.image.name)
		f.Cite("DHCP option set %s has domain-name %s.", options.ID, options.Domain)
		f.Fix = draft.Fix("Use an AMI of v20230501 or later, or the default domain name.", t.relaunchStep())
	case private && options.OnlyOwn():
		f.Confidence = incident.Possible
		f.Say("The DHCP options of %s lack AmazonProvidedDNS, "+
			"so the private endpoint resolves only if those resolvers forward to it.", t.VPC)
		f.Cite("DHCP option set %s has the resolvers %s.", options.ID, logtext.List(options.Servers, 4))
		f.Advise("Add AmazonProvidedDNS to the DHCP options, or have the resolvers forward the endpoint's name to the VPC's resolver.")
	default:
		return nil, unread
	}
	return f.FoundDespite(unread)
}

func (t *target) attributeOff(f draft.Finding, attribute vpcdns.Attribute, effect string) ([]finding, error) {
	f.Say("%s is off in %s, so %s.", attribute.Name, t.VPC, effect)
	f.Cite("%s is in %s, whose %s is false.", t.name(), t.VPC, attribute.Name)
	f.Advise("Turn %s on.", attribute.Name)
	f.Do("Turn it on, and replace any instance that has not joined a few minutes later.",
		attribute.TurnOn(t.cluster.Region, t.VPC))
	f.Blame(incident.EC2Resource(t.VPC))
	f.Ties.ExplainedBy = []incident.Tie{incident.VPCAttribute(t.VPC, string(attribute.Name))}
	return f.Found()
}

func (t *target) dhcp(ctx context.Context) (vpcdns.Options, error) {
	vpc, err := t.r.VPC(ctx, t.VPC)
	if err != nil {
		return vpcdns.Options{}, err
	}
	return vpcdns.OptionsOf(ctx, t.r, vpc)
}
