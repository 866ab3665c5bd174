package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"clustertrail/internal/awscli"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/karpenter"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

// kind is a kind of EKS resource, as a sentence names it.
type kind string

const (
	clusterKind   kind = "Cluster"
	addonKind     kind = "Add-on"
	nodeGroupKind kind = "Node group"
	fargateKind   kind = "Fargate profile"
)

// resource is what the issue rules judge: a cluster or a part of one, with the health issues that EKS lists for it.
type resource struct {
	kind         kind
	name, status string
	issues       []issue

	cluster   *incident.Cluster
	described eks.Cluster
	reader    *account.Reader
	// addon and nodeGroup are set for those kinds.
	addon     eks.Addon
	nodeGroup eks.Nodegroup
	// unlaunched is, for an add-on with issues, what Karpenter says of the nodes that it wants and cannot launch.
	unlaunched []string
}

type issue struct {
	code, message string
	resources     []string
}

func (r *resource) part() string { return r.cluster.Name + "/" + string(r.kind) + "/" + r.name }

func (r *resource) add(code string, message *string, resources []string) {
	r.issues = append(r.issues, issue{code, logtext.Redact(aws.ToString(message)), resources})
}

// readResources describes a cluster and its parts. With an error come those that could be read.
// The named add-ons are read even if they cannot be listed.
func readResources(ctx context.Context, reader *account.Reader, described eks.Cluster, named ...string) ([]*resource, error) {
	owner := cluster.OfEKS(reader, described)
	var all []*resource
	next := func(k kind, name *string, status string) *resource {
		r := &resource{kind: k, name: aws.ToString(name), status: status, cluster: owner, described: described, reader: reader}
		all = append(all, r)
		return r
	}
	r := next(clusterKind, described.Name, string(described.Status))
	for _, i := range cmp.Or(described.Health, new(eks.ClusterHealth)).Issues {
		r.add(string(i.Code), i.Message, i.ResourceIds)
	}
	addons, addonsErr := reader.Addons(ctx, owner.Name)
	if addonsErr != nil && len(addons) == 0 {
		for _, name := range named {
			if addon, err := reader.Addon(ctx, owner.Name, name); err == nil {
				addons = append(addons, addon)
			}
		}
	}
	for _, addon := range addons {
		r := next(addonKind, addon.AddonName, string(addon.Status))
		r.addon = addon
		for _, i := range cmp.Or(addon.Health, new(eks.AddonHealth)).Issues {
			r.add(string(i.Code), i.Message, i.ResourceIds)
		}
	}
	for _, r := range all {
		if r.kind == addonKind && len(r.issues) > 0 {
			r.unlaunched = karpenter.OfLaunches(ctx, reader, owner)
		}
	}
	groups, groupsErr := reader.Nodegroups(ctx, owner.Name)
	for _, group := range groups {
		r := next(nodeGroupKind, group.NodegroupName, string(group.Status))
		r.nodeGroup = group
		for _, i := range cmp.Or(group.Health, new(eks.NodegroupHealth)).Issues {
			r.add(string(i.Code), i.Message, i.ResourceIds)
		}
	}
	profiles, profilesErr := reader.FargateProfiles(ctx, owner.Name)
	for _, profile := range profiles {
		r := next(fargateKind, profile.FargateProfileName, string(profile.Status))
		for _, i := range cmp.Or(profile.Health, new(eks.FargateProfileHealth)).Issues {
			r.add(string(i.Code), i.Message, i.ResourceIds)
		}
	}
	return all, errors.Join(addonsErr, groupsErr, profilesErr)
}

// command is an "aws eks" command about the resource.
func (r *resource) command(verb string, more ...string) string {
	noun := map[kind]string{addonKind: "addon", nodeGroupKind: "nodegroup", fargateKind: "fargate-profile"}[r.kind]
	words := []string{verb + "-cluster", "--name", r.name}
	if noun != "" {
		words = []string{verb + "-" + noun, "--cluster-name", r.cluster.Name, "--" + noun + "-name", r.name}
	}
	return awscli.Command(r.cluster.Region, "eks", append(words, more...)...)
}

// finding words an issue in EKS's own words, whatever its code.
func (r *resource) finding(i issue, fix incident.Fix) incident.Finding {
	f := incident.Finding{
		Confidence: incident.Confirmed,
		Summary:    fmt.Sprintf("EKS reports %s for %s %s", i.code, r.kind.inSentence(), r.name),
		Resource:   r.name,
		Evidence:   []string{fmt.Sprintf("%s %s has status %s.", r.kind, r.name, r.status)},
		Fix:        fix,
	}
	if i.message != "" {
		f.Summary += ": " + strings.TrimSuffix(logtext.Cut(i.message, maxMessage), ".")
	}
	f.Summary += "."
	if len(i.resources) > 0 {
		f.Evidence = append(f.Evidence, "The issue names "+logtext.List(i.resources, 10)+".")
	}
	for _, id := range i.resources[:min(len(i.resources), maxBlamed)] {
		f.Ties.Blames = append(f.Ties.Blames, refTo(id, r.cluster.Account))
		// A deleted subnet or group is one thing to repair, however many parts of the cluster report it.
		if strings.HasSuffix(normalCode(i.code), "notfound") && r.kind != addonKind {
			f.Ties.Shares = append(f.Ties.Shares, incident.SameCause("health", r.cluster.Key(), id))
		}
	}
	f.Fix.Summary = cmp.Or(f.Fix.Summary, "Repair what EKS's message names.")
	// A known error's fix starts by reading the issue, which is already quoted here.
	reads := func(step incident.Step) bool { return strings.Contains(string(step), r.command("describe")) }
	f.Fix.Steps = append(slices.DeleteFunc(slices.Clone(f.Fix.Steps), reads),
		incident.Do("EKS clears the issue some time after the repair. To see whether it has:",
			r.command("describe", "--query", "*.health")))
	return f
}

const (
	maxMessage = 500
	maxBlamed  = 20
)

func (k kind) inSentence() string {
	if k == fargateKind {
		return string(k)
	}
	return strings.ToLower(string(k))
}

func refTo(id, accountID string) incident.Ref {
	switch {
	case strings.Contains(id, ":key/"):
		return incident.KMSKey(id)
	case strings.Contains(id, ":role/"):
		return incident.IAMRole(accountID, id)
	}
	return incident.EC2Resource(id)
}

// checkIssues makes a rule's Check for one kind of resource, with a finding for each issue.
func checkIssues(
	k kind, explain func(context.Context, *resource, issue) (_ incident.Finding, counts bool),
) func(context.Context, *resource) ([]incident.Finding, error) {
	return func(ctx context.Context, r *resource) ([]incident.Finding, error) {
		if r.kind != k || r.status == "DELETING" {
			return nil, rule.ErrNotApplicable
		}
		var findings []incident.Finding
		for _, i := range r.issues {
			if finding, counts := explain(ctx, r, i); counts {
				findings = append(findings, finding)
			}
		}
		return findings, nil
	}
}
