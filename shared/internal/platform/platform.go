// Package platform says what each kind of cluster, and each kind of node, has and lacks.
// Rules ask a row and do not branch on the kind, so a new platform is one row here and its signs in package cluster.
package platform

import (
	"time"

	"clustertrail/shared/incident"
)

// Platform is one row. A false or empty field means that the platform rightly lacks the thing.
type Platform struct {
	// ID is stored in incident.Cluster.Platform, so it never changes.
	ID   string
	Name string
	Kind incident.Kind
	// CLI is the program that people use to talk to the cluster.
	CLI string

	Cluster
	Nodes
}

// Cluster is what a platform's control plane has.
type Cluster struct {
	// EKSAPI means that EKS describes the cluster, and admits its nodes by access entry or aws-auth.
	EKSAPI bool
	// OwnControlPlane means that the control plane runs on instances in the account.
	OwnControlPlane bool
	// Kubeadm means that kubeadm made the cluster's certificates and joins its nodes.
	Kubeadm bool
	// Domain means that the cluster can have DNS names of its own in Route 53.
	Domain bool
	// Records are the names under that domain that the cluster cannot work without.
	Records []string
	// NodeNames are the names under that domain that a node looks up in order to join, if the cluster uses DNS.
	NodeNames []string
	// Placeholder is the address that those names hold until the control plane is up.
	Placeholder string
	// PrivateLink means that nodes reach the API server through a VPC endpoint.
	PrivateLink bool
	// SharedRoles means that several clusters use the same IAM roles by default, so a role names no cluster.
	SharedRoles bool
	// ControlPlaneRole starts the name of the role of the control plane's instances, which run no application.
	ControlPlaneRole string
	// PoliciesFromSpec means that kOps writes the instances' policies from its spec, and that add-ons use those roles.
	PoliciesFromSpec bool
	// ManagedOperatorPolicies means that every operator's role has an AWS managed policy.
	ManagedOperatorPolicies bool
	// NetworkConfig means that the pod and service ranges are in OpenShift's network.config, and have its defaults.
	NetworkConfig bool
}

// Nodes is what a platform's nodes have.
type Nodes struct {
	// Instances means that nodes are EC2 instances in the account.
	Instances bool
	// Groups means that Auto Scaling groups can launch them.
	Groups bool
	// MachineNames means that an instance's Name tag is its pool's name and a random suffix.
	MachineNames bool
	// OwnBoot means that the user chooses the image, user data, metadata options and tags.
	OwnBoot bool
	// Console means that an instance's console output shows how its boot went.
	Console bool
	// Metadata means that pods can reach instance metadata, and so can fall back to the node's role.
	Metadata    bool
	PodIdentity bool

	// VPCCNI means that the VPC CNI is the default network plugin, whose traces in EC2 show a join.
	VPCCNI bool
	// ManagedAddresses means that the control plane gives a node its pod addresses, which also shows a join.
	ManagedAddresses bool
	// ManualApproval means that a node can wait, with a clean console, for its certificate request to be approved.
	ManualApproval bool
	// JoinDeadline is how long a new instance has to become a Ready node.
	JoinDeadline time.Duration
	// BootstrapPort is a port of the control plane, beside the API server's, that a new node must reach.
	BootstrapPort int32

	// EntryType is the type of EKS access entry that the node role needs.
	EntryType string
	// EntryPolicy is an access policy that the entry needs as well.
	EntryPolicy string
	// AuthGroups are the groups that the node role needs in aws-auth beyond those of every node.
	AuthGroups []string
	// NodePolicies means that the node role needs the worker and registry policies of an EKS node.
	NodePolicies bool
	// KubeletPolicy is the AWS managed policy, with its path, that lets the kubelet describe its instance outside EKS.
	KubeletPolicy string
	// BootData are parts of the names of what an instance reads from AWS while it boots. CLUSTER stands for the
	// cluster's name, and a closing * for what is new with each instance.
	BootData []string
}

// Of returns a cluster's row. For no cluster, or one of no known kind, that is Unknown.
func Of(cluster *incident.Cluster) *Platform {
	if cluster == nil {
		return Unknown
	}
	if row := ByID(cluster.Platform); row != Unknown {
		return row
	}
	return ByID(string(cluster.Kind))
}

// ByID returns the row with that id, or Unknown.
func ByID(id string) *Platform {
	for _, row := range All {
		if row.ID == id {
			return row
		}
	}
	return Unknown
}

// Mark makes a cluster one of this platform. The row's id is kept only where the kind does not say it.
func (p *Platform) Mark(cluster *incident.Cluster) {
	cluster.Kind = p.Kind
	cluster.Platform = ""
	if p.ID != string(p.Kind) {
		cluster.Platform = p.ID
	}
}
