package health

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"clustertrail/internal/awscli"
	"clustertrail/shared/incident"
	"clustertrail/shared/rule"
)

var clusterIssue = rule.Rule[*resource]{
	Doc: rule.Doc{
		ID:    "eks.cluster-issue",
		Title: "EKS reports an issue with the cluster",
		When:  "DescribeCluster lists a health issue, with any code. An EKS or AWS Health event prompts the look.",
		Fix: "By the code: enable the key, create the role again, free addresses. " +
			"A deleted VPC, key or grant needs a new cluster.",
	},
	Severity: incident.High,
	Check: checkIssues(clusterKind, func(_ context.Context, r *resource, i issue) (incident.Finding, bool) {
		f := r.finding(i, repairCluster(r, i))
		if strings.HasSuffix(normalCode(i.code), "accessdenied") {
			f.Ties.ExplainedBy = []incident.Tie{incident.WorkloadDenied(r.cluster, aws.ToString(r.described.RoleArn))}
		}
		return f, true
	}),
}

// normalCode gives the API's spelling (Ec2SubnetNotFound) and the guide's (SUBNET_NOT_FOUND) one form.
func normalCode(code string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(code, "_", "")), "ec2")
}

// threatensCluster reports whether an issue stops the API server, or can cost the whole cluster.
func threatensCluster(i issue) bool {
	code := normalCode(i.code)
	return strings.HasPrefix(code, "kms") || code == "vpcnotfound" || code == "iamrolenotfound"
}

func repairCluster(r *resource, i issue) incident.Fix {
	// The issue names the key as a rule, and the cluster's configuration always does.
	key := ""
	for _, config := range r.described.EncryptionConfig {
		key = aws.ToString(cmp.Or(config.Provider, new(eks.Provider)).KeyArn)
	}
	if at := slices.IndexFunc(i.resources, func(id string) bool { return strings.Contains(id, ":key/") }); at >= 0 {
		key = i.resources[at]
	}
	onKey := func(prose, verb string) []incident.Step {
		if key == "" {
			return nil
		}
		return []incident.Step{incident.Do(prose, awscli.Command(r.cluster.Region, "kms %s --key-id %s", verb, key))}
	}
	switch normalCode(i.code) {
	case "kmskeydisabled":
		return incident.Fix{
			Summary: "Enable the cluster's KMS key again. Without it, the API server fails at its next restart.",
			Steps:   onKey("Enable the key:", "enable-key"),
		}
	case "kmskeymarkedfordeletion":
		return incident.Fix{
			Summary: "Cancel the key's deletion now. Once the key is deleted, the cluster cannot be recovered.",
			Steps: append(onKey("Cancel the deletion:", "cancel-key-deletion"),
				onKey("The key is then disabled. Enable it:", "enable-key")...),
		}
	case "kmskeynotfound", "kmsgrantrevoked", "vpcnotfound":
		return incident.Fix{Summary: "This cannot be undone. " +
			"Back up the workloads while the API answers, and create a new cluster."}
	case "subnetnotfound":
		return incident.Fix{Summary: "Give the cluster subnets that exist, in the same zones, " +
			"with aws eks update-cluster-config."}
	case "securitygroupnotfound":
		return incident.Fix{Summary: "Give the cluster security groups that exist, with aws eks update-cluster-config."}
	case "insufficientfreeaddresses", "insufficientfreeip":
		return incident.Fix{Summary: "Free addresses in the cluster's subnets, " +
			"or give it others with aws eks update-cluster-config."}
	case "iamrolenotfound":
		return incident.Fix{Summary: "Create role " + aws.ToString(r.described.RoleArn) + " again, " +
			"under the same name and with its policies."}
	case "accessdenied", "assumeroleaccessdenied", "permissionaccessdenied":
		return incident.Fix{Summary: "Make role " + aws.ToString(r.described.RoleArn) + " trust eks.amazonaws.com, " +
			"and attach AmazonEKSClusterPolicy."}
	case "stsregionalendpointdisabled":
		return incident.Fix{Summary: "In IAM's account settings, activate the STS endpoint of the cluster's region."}
	case "unsupportedversion":
		return incident.Fix{Summary: "Upgrade the cluster to a Kubernetes version that EKS supports."}
	}
	return incident.Fix{}
}
