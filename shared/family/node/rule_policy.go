package node

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iam "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/principal"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const policyMissingID = "node.policy-missing"

var policyMissing = nodeRule{
	Doc: rule.Doc{
		ID:    policyMissingID,
		Title: "The node role lacks permissions",
		When: "An EKS node's role may not call ec2:DescribeInstances or pull from ECR; " +
			"or the VPC CNI has no role of its own, and the node's may not assign addresses.",
		Fix: "Attach the AWS managed policy that allows it.",
	},
	Bites:    incident.NextCall,
	Outranks: []string{"node.cni-not-ready", "node.sandbox-image"},
	Replaces: fatalLineRules,
	Reads:    []string{"iam:*", "eks:*", "ec2:DescribeLaunchTemplateVersions"},
	Cleared:  "The node role allows what a node needs.",
	Check:    onlyIf(inSubnet, checkPolicies),
}

// need is actions that a node cannot do without, and the managed policy that usually allows them.
type need struct {
	policy  string
	actions []string
	// ifRefused is how surely a node fails without them. It is empty where this node does not need them.
	ifRefused func(*target, context.Context) incident.Confidence
}

var needs = []need{
	{"AmazonEKSWorkerNodePolicy", []string{"ec2:DescribeInstances"}, (*target).needsDescribe},
	{
		"AmazonEC2ContainerRegistryPullOnly",
		[]string{"ecr:GetAuthorizationToken", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"},
		func(*target, context.Context) incident.Confidence { return incident.Confirmed },
	},
	{"AmazonEKS_CNI_Policy", []string{"ec2:AssignPrivateIpAddresses"}, (*target).needsCNIPolicy},
}

func checkPolicies(ctx context.Context, t *target) ([]finding, error) {
	if !t.Platform.NodePolicies {
		return nil, rule.ErrNotApplicable
	}
	role, err := t.role(ctx)
	if err != nil {
		return nil, err
	}
	identity, err := principal.OfRole(ctx, t.r, t.r.Account, role.name)
	if err != nil {
		return nil, err
	}
	f := draft.New(incident.Possible, role.name)
	var lacking []string
	for _, n := range needs {
		refused := lo.Filter(n.actions, func(action string, _ int) bool {
			return identity.Allowed(policy.Request{Action: action}) == policy.No
		})
		if len(refused) == 0 {
			continue
		}
		confidence := n.ifRefused(t, ctx)
		if confidence == "" || confidence == incident.Possible && len(lacking) > 0 {
			continue
		}
		if confidence.Rank() > f.Confidence.Rank() {
			f.Confidence = confidence
		}
		lacking = append(lacking, refused[0]+" ("+n.policy+")")
		own := policy.Evaluate(policy.Request{Action: refused[0]}, identity.Policies...)
		switch denies := own.Denies.AtLeast(policy.Yes); {
		case len(denies) > 0:
			f.Cite("%s denies %s.", draft.Capital(denies[0].String()), refused[0])
			f.Do("Take " + draft.All(refused) + " out of " + denies[0].String() + ".")
		case own.Allowed() != policy.No:
			f.Cite("The permissions boundary %s does not allow %s.", identity.Boundary.Name, refused[0])
			f.Do("Allow " + draft.All(refused) + " in the boundary " + identity.Boundary.Name + ".")
		default:
			f.Cite("No policy of %s allows %s.", role.name, draft.All(refused))
			f.Do("Attach "+n.policy+".",
				t.aws("iam attach-role-policy --role-name %s --policy-arn %s", role.name, role.awsARN("iam", "policy/"+n.policy)))
		}
	}
	if len(lacking) == 0 {
		return nil, nil
	}
	f.Principal = role.arn
	f.Say("Node role %s is not allowed %s.", role.name, draft.All(lacking))
	f.Advise("Allow those actions for %s.", role.name)
	f.Blame(identity.Refs...)
	f.Share(policyMissingID, role.arn)
	return f.Found()
}

// needsDescribe is for a node that looks up its private DNS name. One that is named after its instance id does not.
func (t *target) needsDescribe(context.Context) incident.Confidence {
	switch byID, known := t.namedByID(); {
	case byID:
		return ""
	case !known && t.isNext():
		return incident.Possible
	default:
		return draft.ConfirmedIf(known)
	}
}

// needsCNIPolicy is for a VPC CNI that runs on the node's role, and has yet to give this node an address.
func (t *target) needsCNIPolicy(ctx context.Context) incident.Confidence {
	described, _ := t.eks(ctx)
	waiting := t.isNext() || t.verdict.state == notReady && !t.hasTraces(ctx, t.spec)
	// That policy is for IPv4, and AWS has no managed one for IPv6.
	if !waiting || !t.Platform.VPCCNI || described.KubernetesNetworkConfig.IpFamily == eks.IpFamilyIpv6 {
		return ""
	}
	addon, err := t.r.Addon(ctx, t.cluster.Name, "vpc-cni")
	if err != nil && !account.NotFound(err) || aws.ToString(addon.ServiceAccountRoleArn) != "" ||
		len(addon.PodIdentityAssociations) > 0 {
		return ""
	}
	associations, associationsErr := t.r.PodIdentities(ctx, t.cluster.Name)
	forCNI := func(a eks.PodIdentityAssociationSummary) bool { return aws.ToString(a.ServiceAccount) == "aws-node" }
	if slices.ContainsFunc(associations, forCNI) {
		return ""
	}
	roles, rolesErr := t.r.Roles(ctx)
	if slices.ContainsFunc(roles, func(role iam.Role) bool { return trustsCNI(role, described) }) {
		return ""
	}
	// Without the add-on, the cluster may have another network plugin.
	if err != nil || t.isNext() && (associationsErr != nil || rolesErr != nil) {
		return incident.Possible
	}
	return incident.Likely
}

// trustsCNI finds a role that the CNI's service account was given by annotation, which the add-on does not show.
func trustsCNI(role iam.Role, described eks.Cluster) bool {
	if described.Identity == nil || described.Identity.Oidc == nil {
		return false
	}
	trust, err := url.PathUnescape(aws.ToString(role.AssumeRolePolicyDocument))
	issuer := strings.TrimPrefix(aws.ToString(described.Identity.Oidc.Issuer), "https://")
	return err == nil && strings.Contains(trust, issuer) && strings.Contains(trust, "kube-system:aws-node")
}
