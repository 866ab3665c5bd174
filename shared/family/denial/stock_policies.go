package denial

import (
	"strings"

	"github.com/samber/lo"

	"clustertrail/shared/cluster"
	"clustertrail/shared/component"
	"clustertrail/shared/internal/platform"
)

const vpcCNI = "amazon-vpc-cni"

// nodePolicyFor returns the AWS managed policy from which nodes have an action of their own, or "".
func nodePolicyFor(action string) string {
	switch {
	case action == "ec2:DescribeInstances", action == "eks:DescribeCluster", serviceOf(action) == "eks-auth":
		return "AmazonEKSWorkerNodePolicy"
	case action == "ecr:BatchCheckLayerAvailability":
		return "AmazonEC2ContainerRegistryReadOnly"
	case neededToJoin(action):
		return "AmazonEC2ContainerRegistryPullOnly"
	case isSSMAgents(action):
		return "AmazonSSMManagedInstanceCore"
	case component.ByID(vpcCNI).Lists(action):
		return "AmazonEKS_CNI_Policy"
	}
	return ""
}

const computePolicy = "AmazonEKSComputePolicy"

// autoModePolicies are what Auto Mode adds to the cluster's role.
var autoModePolicies = []struct {
	name    string
	purpose string
	// parts are of its actions' names, and needs are the actions without which its purpose surely fails.
	parts []string
	needs []string
}{{
	name:    computePolicy,
	purpose: "nodes",
	parts: []string{"ec2:RunInstances", "ec2:CreateFleet", "ec2:CreateLaunchTemplate",
		"iam:AddRoleToInstanceProfile", passRoleAction},
	needs: []string{"ec2:CreateFleet", "ec2:RunInstances", "ec2:CreateLaunchTemplate"},
}, {
	name:    "AmazonEKSBlockStoragePolicy",
	purpose: "volumes",
	parts: []string{"ec2:AttachVolume", "ec2:DetachVolume", "ec2:CreateVolume", "ec2:ModifyVolume",
		"ec2:CreateSnapshot", "SnapshotRestores"},
	needs: []string{"ec2:CreateVolume", "ec2:AttachVolume"},
}, {
	name:    "AmazonEKSLoadBalancingPolicy",
	purpose: "load balancers",
	parts:   []string{"elasticloadbalancing:", "wafv2:", "shield:", "acm:", "SecurityGroup"},
	needs:   []string{"elasticloadbalancing:CreateLoadBalancer", "elasticloadbalancing:CreateRule"},
}, {
	name:    "AmazonEKSNetworkingPolicy",
	purpose: "pod addresses",
	parts:   []string{"NetworkInterface", "PrivateIpAddresses", "Ipv6Addresses", "TrunkInterface"},
	needs:   []string{"ec2:CreateNetworkInterface", "ec2:AttachNetworkInterface"},
}}

// stockPolicyFor returns the AWS managed policy, with its path, from which such a caller normally has the action, or "".
func stockPolicyFor(r *request) string {
	from, row := r.who.from, platform.Of(r.who.from.Cluster)
	switch c := r.who.component; {
	case from.Via == cluster.Fargate && r.isNodesOwn():
		return "AmazonEKSFargatePodExecutionRolePolicy"
	case from.Via == cluster.ControlPlane && from.AutoMode:
		for _, stock := range autoModePolicies {
			if containsAny(r.Action, stock.parts...) && !strings.Contains(r.Action, ":Delete") {
				return stock.name
			}
		}
	case from.Via == cluster.ControlPlane && containsAny(r.Action, "NetworkInterface", "PrivateIpAddresses"):
		return "AmazonEKSVPCResourceController" // It serves Windows nodes, and security groups for pods.
	case from.Via == cluster.NodeRole && row.KubeletPolicy != "" && r.Action == "ec2:DescribeInstances" && r.isNodesOwn():
		return row.KubeletPolicy
	case from.Via == cluster.ROSA && c.Lists(r.Action) && (row.ManagedOperatorPolicies || c.CredentialsRequest == ""):
		return labelled("service-role/", c.HostedPolicy)
	case r.isNodesOwn() && (from.Cluster == nil || row.EKSAPI || serviceOf(r.Action) == "ecr"):
		return nodePolicyFor(r.Action)
	}
	return ""
}

// isNodesOwn reports whether the call belongs on the node's role.
func (r *request) isNodesOwn() bool {
	switch {
	case r.who.from.Via == cluster.Fargate:
		return serviceOf(r.Action) == "ecr" && neededToJoin(r.Action)
	case r.who.from.Via == cluster.HybridNode:
		return nodePolicyFor(r.Action) != ""
	case r.who.from.Via != cluster.NodeRole:
		return false
	case r.who.component.Known():
		return r.who.sharesNodeRole()
	case r.bootData() != "", r.who.isControlPlaneNode():
		return true
	case serviceOf(r.Action) == "ec2" && !neededToJoin(r.Action):
		return r.NodeAgent || containsAny(r.Action, "NetworkInterface", "PrivateIpAddresses", "Ipv6Addresses")
	}
	return r.NodeAgent || nodePolicyFor(r.Action) != ""
}

// bootData returns the platform's name for the resource, if an instance cannot join without it, or else "".
func (r *request) bootData() string {
	return lo.FindOrElse(platform.Of(r.who.from.Cluster).BootData, "", func(name string) bool {
		name = strings.ReplaceAll(strings.TrimSuffix(name, "*"), "CLUSTER", r.who.clusterName())
		return r.who.from.Via == cluster.NodeRole && strings.Contains(r.Resource, name)
	})
}

func (c caller) isControlPlaneNode() bool {
	prefix := platform.Of(c.from.Cluster).ControlPlaneRole
	return prefix != "" && strings.HasPrefix(c.Role(), prefix)
}

// sharesNodeRole reports whether the component is meant to use the node's role.
// kOps gives its add-ons the permissions of the control plane's instances, unless told to make roles.
func (c caller) sharesNodeRole() bool {
	return c.component.OnNodeRole || platform.Of(c.from.Cluster).PoliciesFromSpec
}

var nodeAgents = []string{
	"kubernetes/", "kubelet", "ecr-credential-provider", "nodeadm", "bottlerocket",
	"amazon-ssm-agent", "pod-identity-agent", "cloud-controller-manager", "cloud-provider-aws",
}

// isNodeAgent goes by the user agent. Some releases of the VPC CNI show only the Go SDK's.
func isNodeAgent(userAgent, action string) bool {
	return strings.Contains(userAgent, "aws-sdk-go") && component.ByID(vpcCNI).Lists(action) ||
		containsAny(strings.ToLower(userAgent), nodeAgents...)
}
