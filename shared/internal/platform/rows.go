package platform

import (
	"time"

	"clustertrail/shared/incident"
)

const (
	// FastBoot and SlowBoot are the join deadlines. Karpenter deletes an unregistered instance after 15 minutes.
	FastBoot = 10 * time.Minute
	SlowBoot = 20 * time.Minute
)

// All has every row. One EKS cluster can mix the first five, so those tell nodes apart and not clusters.
var All = []*Platform{EKS, AutoMode, Fargate, Windows, Hybrid, OpenShift, Hosted, KOps, ClusterAPI, Kubeadm, AKS}

// EKS is Linux nodes on EC2: managed node groups, self-managed groups and Karpenter.
var EKS = &Platform{
	ID:      "eks",
	Name:    "EKS",
	Kind:    incident.EKS,
	CLI:     "kubectl",
	Cluster: Cluster{EKSAPI: true},
	Nodes: Nodes{
		Instances:    true,
		Groups:       true,
		OwnBoot:      true,
		Console:      true,
		Metadata:     true,
		PodIdentity:  true,
		VPCCNI:       true,
		JoinDeadline: FastBoot,
		EntryType:    "EC2_LINUX",
		NodePolicies: true,
	},
}

// AutoMode is instances that EKS itself launches and configures.
var AutoMode = &Platform{
	ID:      "eks-auto",
	Name:    "EKS Auto Mode",
	Kind:    incident.EKS,
	CLI:     "kubectl",
	Cluster: Cluster{EKSAPI: true},
	Nodes: Nodes{
		Instances:    true,
		Console:      true,
		PodIdentity:  true,
		JoinDeadline: FastBoot,
		EntryType:    "EC2",
		EntryPolicy:  "AmazonEKSAutoNodePolicy",
	},
}

// Fargate is one node for each pod, with no instance.
var Fargate = &Platform{
	ID:      "eks-fargate",
	Name:    "EKS Fargate",
	Kind:    incident.EKS,
	CLI:     "kubectl",
	Cluster: Cluster{EKSAPI: true},
	Nodes: Nodes{
		EntryType:  "FARGATE_LINUX",
		AuthGroups: []string{"system:node-proxier"},
	},
}

// Windows is Windows nodes of an EKS cluster.
var Windows = &Platform{
	ID:      "eks-windows",
	Name:    "EKS with Windows nodes",
	Kind:    incident.EKS,
	CLI:     "kubectl",
	Cluster: Cluster{EKSAPI: true},
	Nodes: Nodes{
		Instances:        true,
		Groups:           true,
		OwnBoot:          true,
		Metadata:         true,
		ManagedAddresses: true,
		JoinDeadline:     SlowBoot,
		EntryType:        "EC2_WINDOWS",
		AuthGroups:       []string{"eks:kube-proxy-windows"},
		NodePolicies:     true,
	},
}

// Hybrid is machines outside AWS that join an EKS cluster.
var Hybrid = &Platform{
	ID:      "eks-hybrid",
	Name:    "EKS Hybrid Nodes",
	Kind:    incident.EKS,
	CLI:     "kubectl",
	Cluster: Cluster{EKSAPI: true},
	Nodes: Nodes{
		PodIdentity: true,
		EntryType:   "HYBRID_LINUX",
	},
}

// OpenShift is a cluster with its own control plane, ROSA classic included.
var OpenShift = &Platform{
	ID:   "openshift",
	Name: "OpenShift",
	Kind: incident.OpenShift,
	CLI:  "oc",
	Cluster: Cluster{
		OwnControlPlane: true,
		Domain:          true,
		Records:         []string{"api", "api-int", "*.apps"},
		NodeNames:       []string{"api-int"},
		NetworkConfig:   true,
	},
	Nodes: Nodes{
		Instances:      true,
		MachineNames:   true,
		OwnBoot:        true,
		Console:        true,
		ManualApproval: true,
		JoinDeadline:   SlowBoot,
		BootstrapPort:  22623,
	},
}

// Hosted is ROSA with hosted control planes, or HyperShift. Only the workers are in the account.
var Hosted = &Platform{
	ID:   "openshift-hosted",
	Name: "OpenShift with a hosted control plane",
	Kind: incident.OpenShift,
	CLI:  "oc",
	Cluster: Cluster{
		Domain:                  true,
		Records:                 []string{"api", "*.apps"},
		NodeNames:               []string{"api", "ignition-server.apps"},
		PrivateLink:             true,
		ManagedOperatorPolicies: true,
		NetworkConfig:           true,
	},
	Nodes: Nodes{
		Instances:      true,
		MachineNames:   true,
		OwnBoot:        true,
		Console:        true,
		ManualApproval: true,
		JoinDeadline:   SlowBoot,
		KubeletPolicy:  "service-role/ROSAWorkerInstancePolicy",
	},
}

// KOps needs no record: a cluster with dns=none, or one named *.k8s.local, has none.
var KOps = &Platform{
	ID:   "kops",
	Name: "kOps",
	Kind: incident.KOps,
	CLI:  "kubectl",
	Cluster: Cluster{
		OwnControlPlane:  true,
		Domain:           true,
		NodeNames:        []string{"api.internal", "kops-controller.internal"},
		Placeholder:      "203.0.113.123",
		ControlPlaneRole: "masters.",
		PoliciesFromSpec: true,
	},
	Nodes: Nodes{
		Instances:     true,
		Groups:        true,
		OwnBoot:       true,
		Console:       true,
		Metadata:      true,
		JoinDeadline:  FastBoot,
		BootstrapPort: 3988,
		BootData:      []string{"/CLUSTER/igconfig/", "/CLUSTER/cluster-completed.spec"},
	},
}

// ClusterAPI is Cluster API's AWS provider. Its API server goes by a load balancer's own name.
var ClusterAPI = &Platform{
	ID:   "cluster-api",
	Name: "Cluster API",
	Kind: incident.Kubeadm,
	CLI:  "kubectl",
	Cluster: Cluster{
		OwnControlPlane: true,
		Kubeadm:         true,
		SharedRoles:     true,
	},
	Nodes: Nodes{
		Instances:    true,
		Groups:       true,
		MachineNames: true,
		OwnBoot:      true,
		Console:      true,
		Metadata:     true,
		JoinDeadline: FastBoot,
		BootData:     []string{"cluster.x-k8s.io/*"},
	},
}

// Kubeadm is a cluster that its owner built with kubeadm.
var Kubeadm = &Platform{
	ID:   "kubeadm",
	Name: "kubeadm",
	Kind: incident.Kubeadm,
	CLI:  "kubectl",
	Cluster: Cluster{
		OwnControlPlane: true,
		Kubeadm:         true,
		Domain:          true,
	},
	Nodes: ownNodes,
}

// AKS is known only from pasted text and plans.
var AKS = &Platform{
	ID:   "aks",
	Name: "AKS",
	Kind: incident.AKS,
	CLI:  "kubectl",
}

// Unknown is a cluster whose tags give a name and nothing more.
var Unknown = &Platform{
	Name: "Kubernetes",
	CLI:  "kubectl",
	Cluster: Cluster{
		OwnControlPlane: true,
		Domain:          true,
	},
	Nodes: ownNodes,
}

var ownNodes = Nodes{
	Instances:    true,
	Groups:       true,
	OwnBoot:      true,
	Console:      true,
	Metadata:     true,
	JoinDeadline: FastBoot,
}
