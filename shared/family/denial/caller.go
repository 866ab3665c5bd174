package denial

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"clustertrail/internal/awscli"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/component"
	"clustertrail/shared/deploy"
	"clustertrail/shared/incident"
)

// caller is who makes a request, with the cluster and workload that it was traced to.
type caller struct {
	cluster.Caller
	from      cluster.Attribution
	component component.Component
}

// trace gives as much as it can, even with an error.
func trace(ctx context.Context, accounts *account.View, seen cluster.Caller) (caller, error) {
	from, err := cluster.OfCaller(ctx, accounts, seen)
	return caller{seen, from, component.ByID(from.Workload.Component)}, err
}

// name is "role NAME", "user NAME" or whatever else the caller is known by.
func (c caller) name() string {
	return cmp.Or(labelled("role ", c.Role()), labelled("user ", c.User()), c.Principal, "the caller")
}

// subject is the caller at the start of a sentence.
func (c caller) subject() string {
	switch {
	case c.component.Known():
		return c.component.Name + labelled(" ", c.from.Workload.Version)
	case c.from.Workload.ServiceAccount != "":
		return "Service account " + c.serviceAccount()
	case c.from.Via == cluster.ControlPlane:
		return "The EKS control plane"
	}
	return capital(c.name())
}

func (c caller) serviceAccount() string {
	w := c.from.Workload
	if w.Namespace == "" || w.ServiceAccount == "" {
		return w.ServiceAccount
	}
	return w.Namespace + "/" + w.ServiceAccount
}

// clusterName and region are for commands, so they fall back on placeholders.
func (c caller) clusterName() string {
	if c.from.Cluster == nil {
		return "CLUSTER"
	}
	return c.from.Cluster.Name
}

func (c caller) region() string { return cmp.Or(c.from.Region, "REGION") }

// aws writes a command for the caller's region.
func (c caller) aws(form string, values ...string) string {
	return awscli.Command(c.region(), form, values...)
}

// hasPolicies is false for a service, the root user, and a caller that the input does not name.
func (c caller) hasPolicies() bool { return c.Role() != "" || c.User() != "" }

// needs reports whether the caller is a controller that makes the call whatever the user's data is.
func (c caller) needs(action string) bool {
	return c.component.Lists(action) && !c.component.TakesUsersResource(action)
}

// mayBeOnNodeRole also counts a pasted session whose instance id was shortened too far to be looked up.
func (c caller) mayBeOnNodeRole() bool {
	return c.from.Via == cluster.NodeRole || c.Sketchy && c.Instance() == "" && strings.HasPrefix(c.Session, "i-")
}

func (c caller) isLinkedRole() bool { return strings.HasPrefix(c.Role(), "AWSServiceRoleFor") }

// isOperator reports whether OpenShift's tools made the principal and keep its policies.
func (c caller) isOperator() bool {
	hasOperatorName := strings.Contains(c.Role(), "-openshift-")
	isOpenShiftPart := c.component.CredentialsRequest != ""
	switch c.from.Via {
	case cluster.OpenShiftMint:
		return true
	case cluster.OpenShiftSTS, cluster.ROSA:
		// Applications use the same issuer.
		isHostedPart := c.from.Via == cluster.ROSA && c.component.HostedPolicy != ""
		return hasOperatorName || isOpenShiftPart || isHostedPart || strings.HasPrefix(c.from.Workload.Namespace, "openshift-")
	default:
		return hasOperatorName && isOpenShiftPart
	}
}

var credentialSources = map[cluster.Via]string{
	cluster.IRSA:          "through IAM roles for service accounts",
	cluster.PodIdentity:   "through EKS Pod Identity",
	cluster.NodeRole:      "from an instance's metadata",
	cluster.ControlPlane:  "as the cluster's own role",
	cluster.Fargate:       "as the pod execution role of a Fargate profile",
	cluster.HybridNode:    "as a hybrid node",
	cluster.OpenShiftMint: "as minted by the Cloud Credential Operator",
	cluster.OpenShiftSTS:  "as made by ccoctl",
	cluster.ROSA:          "as a ROSA operator role",
	cluster.ROSAInstaller: "as ROSA's installer role",
}

// evidence says how the caller was traced.
func (c caller) evidence(action string) []string {
	if c.Principal == "" {
		return nil
	}
	line := "The caller is " + c.name()
	if action == webIdentityAction {
		line = "The caller asks for " + c.name()
	}
	if c.Assumes != "" {
		return []string{line + ", which asks for role " + lastSegment(c.Assumes) + "."}
	}
	line += labelled(", ", credentialSources[c.from.Via]) + labelled(", for service account ", c.serviceAccount())
	line += labelled(", on ", c.Instance()) + labelled(", by way of ", c.InvokedBy)
	if c.from.Cluster == nil {
		line += labelled(", with a token from ", c.Issuer)
	}
	return []string{line + "."}
}

func (c caller) links() []incident.Link {
	parsed, _ := arn.Parse(c.Principal) // What is no ARN has no role or user, and gets no link.
	region := deploy.GlobalRegions(parsed.Partition)[0]
	return append(awscli.Role.Link(region, c.Role()), awscli.User.Link(region, c.User())...)
}

// diagnosis starts a diagnosis of this caller's calls.
func (c caller) diagnosis() incident.Diagnosis {
	return incident.Diagnosis{
		Cluster:  c.from.Cluster,
		Workload: c.from.Workload,
		Account:  c.Account,
		Region:   c.from.Region,
		Unit:     "call",
		Links:    c.links(),
	}
}
