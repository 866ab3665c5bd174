package launch

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/known"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/nodespec"
	"clustertrail/shared/rule"
)

// groupReads are what any rule may read, to know what the group launches.
var groupReads = []string{"ec2:DescribeLaunchTemplateVersions"}

// target is a group or pool, and its failures of one cause. For its next launch there are none.
type target struct {
	*nodespec.Launcher
	r *account.Reader

	failure *failure
	// said is the known error in the failure's message.
	said known.Match
	// writer is what launched, where that was not Auto Scaling.
	writer string
	// nodegroup is the managed node group, or the pool that pasted text names.
	nodegroup string

	// next is the node that it would launch in each subnet, and scope that of the survey.
	next  []nodespec.Spec
	scope rule.Scope
}

// ofFailure wraps a check that has nothing to say of a next launch. The message is proof enough of its finding.
func ofFailure(word wording) check {
	return orAhead(word, func(context.Context, *target) (findings, error) { return nil, rule.ErrNotApplicable })
}

// orAhead joins the wording of a failure with the check that foresees it.
func orAhead(word wording, ahead check) check {
	return func(ctx context.Context, t *target) (findings, error) {
		if t.failure == nil {
			return ahead(ctx, t)
		}
		f := word(ctx, t)
		f.Confidence = cmp.Or(f.Confidence, incident.Confirmed)
		return f.Found()
	}
}

// share ties a finding to its group, so that a failure takes over the warning of it.
// A warning also gets a tie to the thing at fault, which other groups may share.
func (t *target) share(f *finding, ruleID string) {
	if t.Pool.Value != "" {
		f.Share(ruleID, t.Cluster.Key(), t.Pool.Value)
	}
	if t.failure == nil {
		f.Share(ruleID, f.Resource)
	}
}

// aboutTemplate names the group's template in a finding, and blames it.
func (t *target) aboutTemplate(ctx context.Context, f *finding) {
	template, found := account.TemplateOf(t.Group)
	if !found {
		return
	}
	version, _ := t.Template(ctx, t.r) // It only adds the name or the id, whichever the group leaves out.
	template.ID = cmp.Or(template.ID, aws.ToString(version.LaunchTemplateId))
	template.Name = cmp.Or(template.Name, aws.ToString(version.LaunchTemplateName))
	label := cmp.Or(template.Name, template.ID)
	if template.Name != "" && template.ID != "" {
		label += " (" + template.ID + ")"
	}
	f.Cite("The group launches version %s of template %s.", cmp.Or(template.Version, "$Default"), label)
	f.Blame(nodespec.TemplateRefs(t.r, template)...)
}

// instanceTypes returns those that the group asks for. It asks for none by name when it picks by attributes.
func (t *target) instanceTypes(ctx context.Context) []string {
	var types []string
	for _, override := range lo.FromPtr(lo.FromPtr(t.Group.MixedInstancesPolicy).LaunchTemplate).Overrides {
		types = append(types, aws.ToString(override.InstanceType))
	}
	if len(types) > 0 {
		return names(types...)
	}
	version, _ := t.Template(ctx, t.r)
	return names(string(version.LaunchTemplateData.InstanceType))
}

func (t *target) isSpot() bool { return strings.Contains(strings.ToLower(t.failure.Message), "spot") }

func (t *target) region() string { return cmp.Or(t.r.Region, lo.FromPtr(t.Cluster).Region) }

func (t *target) aws(form string, values ...string) string {
	return awscli.Command(t.region(), form, values...)
}

// definition is where people set what is launched.
func (t *target) definition(karpenterKind string) string {
	switch {
	case t.writer == karpenter:
		return "Karpenter's " + karpenterKind
	case t.writer == machineAPI:
		return "the machine set"
	case karpenterKind == "NodePool":
		return "the group"
	}
	return "a new version of the launch template"
}

// viaNodegroup warns against editing a group that EKS manages.
func (t *target) viaNodegroup(f *finding, advice string) {
	if t.nodegroup != "" && t.writer != karpenter {
		f.Do("This is node group " + t.nodegroup + ", so leave its Auto Scaling group alone. " + advice)
	}
}
