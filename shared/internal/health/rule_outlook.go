package health

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"clustertrail/internal/awscli"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/karpenter"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var failedInsight = rule.Rule[outlook]{
	Doc: rule.Doc{
		ID:    "eks.insight",
		Title: "One of EKS's insights does not pass",
		When:  "In a check, an upgrade or configuration insight has status ERROR, or WARNING, which makes it likely.",
		Fix:   "Follow EKS's recommendation, then refresh the insights.",
	},
	Symptom:  "EKS finds the cluster not ready for its next upgrade",
	Severity: incident.Medium,
	Bites:    incident.NextUpgrade,
	Check: func(_ context.Context, o outlook) ([]incident.Finding, error) {
		// That a cluster cannot be rolled back breaks nothing.
		if o.insight == nil || o.insight.InsightStatus == nil || o.insight.Category == "ROLLBACK_READINESS" {
			return nil, rule.ErrNotApplicable
		}
		name, status := aws.ToString(o.insight.Name), o.insight.InsightStatus
		f := incident.Finding{
			Confidence: incident.Likely,
			Summary:    fmt.Sprintf("EKS's insight %q has status %s. %s", name, status.Status, aws.ToString(status.Reason)),
			Resource:   name,
			Evidence:   insightEvidence(*o.insight),
		}
		if status.Status == eks.InsightStatusValueError {
			f.Confidence = incident.Confirmed
		}
		f.Summary = strings.TrimSpace(f.Summary)
		f.Fix.Summary = cmp.Or(aws.ToString(o.insight.Recommendation), "Read the insight in the EKS console, and follow it.")
		f.Fix.Steps = []incident.Step{incident.Do("EKS refreshes insights once a day. To refresh them now:",
			awscli.Command(o.cluster.Region, "eks start-insights-refresh --cluster-name %s", o.cluster.Name))}
		return rule.Found(f)
	},
}

func insightEvidence(insight eks.Insight) []string {
	lines := []string{cmp.Or(aws.ToString(insight.Description), "EKS gives no description.")}
	if version := aws.ToString(insight.KubernetesVersion); version != "" {
		lines = append(lines, "It is about Kubernetes "+version+".")
	}
	var names []string
	for _, one := range insight.Resources {
		if one.InsightStatus == nil || one.InsightStatus.Status != eks.InsightStatusValuePassing {
			names = append(names, aws.ToString(cmp.Or(one.KubernetesResourceUri, one.Arn)))
		}
	}
	if len(names) > 0 {
		lines = append(lines, "It names "+logtext.List(names, 10)+".")
	}
	if summary := insight.CategorySpecificSummary; summary != nil && len(summary.DeprecationDetails) > 0 {
		lines = append(lines, "EKS keeps reporting a deprecated API for 30 days after its last use.")
	}
	return lines
}

var nodeClassNotReady = rule.Rule[outlook]{
	Doc: rule.Doc{
		ID:    "launch.nodeclass-not-ready",
		Title: "A node class of Karpenter or Auto Mode is not ready",
		When: "In a check, a node class has a condition that is not met. " +
			"In a log, Karpenter finds no subnet or security group for one.",
		Fix: "Correct the node class's selector terms or role, or the tags that they select.",
	},
	Symptom:  "Karpenter launches no nodes",
	Severity: incident.High,
	Bites:    incident.NextLaunch,
	Check: func(_ context.Context, o outlook) ([]incident.Finding, error) {
		if o.class == nil || !o.class.Metadata.DeletionTimestamp.IsZero() {
			return nil, rule.ErrNotApplicable
		}
		class := *o.class
		f := incident.Finding{Confidence: incident.Confirmed, Resource: class.Metadata.Name}
		for _, condition := range karpenter.Failing(class) {
			f.Evidence = append(f.Evidence, karpenter.Describe(class, condition))
		}
		if len(f.Evidence) == 0 {
			return nil, nil
		}
		f.Summary = fmt.Sprintf("%s %s is not ready, so no node is launched from it.", class.Kind, class.Metadata.Name)
		f.Fix.Summary = "Correct the node class's selector terms or role, or the tags that they select."
		f.Fix.Steps = []incident.Step{incident.Do("See what it selects and what it finds:",
			logtext.Command("kubectl", "describe", strings.ToLower(class.Kind), "--", class.Metadata.Name))}
		return rule.Found(f)
	},
}
