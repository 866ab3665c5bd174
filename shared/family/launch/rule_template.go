package launch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/nodespec"
	"clustertrail/shared/rule"
)

const badTemplateID = "launch.bad-template"

var badTemplate = launchRule{
	Doc: rule.Doc{
		ID:    badTemplateID,
		Title: "The launch template cannot be launched",
		When: "A launch fails, or will, for a template version, AMI, subnet, security group or key pair that does not exist, " +
			"a bad device name, a mismatched architecture, or a type or configuration that is not supported there.",
		Fix: "Correct that field in a new version of the template.",
	},
	Bites:   incident.NextLaunch,
	Reads:   append([]string{"ec2:DescribeImages", "ec2:DescribeSecurityGroups"}, groupReads...),
	Cleared: "The template's AMI and security groups exist.",
	Check: orAhead(func(ctx context.Context, t *target) finding {
		// A very long message may have been cut before its fault.
		if t.said.Entry == nil || t.said.Entry.Rule != badTemplateID {
			return t.faultyTemplate(ctx, "", "It is incomplete or invalid.", "the field that AWS names")
		}
		// A group's subnets are its own, and not its template's.
		if t.said.Entry.ID == missingSubnet && cmp.Or(t.writer, autoScaling) == autoScaling {
			return *t.lostSubnet(t.said.Capture("value"))
		}
		return t.faultyTemplate(ctx, t.said.Capture("value"), t.said.Say(t.said.Entry.Cause), t.said.Entry.Fix)
	}, checkTemplate),
}

func (t *target) faultyTemplate(ctx context.Context, value, problem, field string) finding {
	f := draft.New(incident.Confirmed, value)
	f.Say("EC2 refuses the launch template. %s", problem)
	inKarpenter := lo.Ternary(strings.Contains(field, "instance type"), "NodePool or EC2NodeClass", "EC2NodeClass")
	f.Advise("Correct %s in %s.", field, t.definition(inKarpenter))
	t.viaNodegroup(&f, "Correct the template that it was made with, and update the node group to that version.")
	if t.Pool.Group() != "" && t.nodegroup == "" {
		f.Do("Make the new version, and have the group use it.")
	}
	t.aboutTemplate(ctx, &f)
	t.share(&f, badTemplateID)
	return f
}

func (t *target) templateGone(ctx context.Context) bool {
	_, err := t.Template(ctx, t.r)
	template, _ := account.TemplateOf(t.Group)
	deleted := slices.ContainsFunc(nodespec.TemplateRefs(t.r, template), func(ref incident.Ref) bool {
		return slices.Contains(t.scope.Removed, ref)
	})
	return account.NotFound(err) || deleted && account.NotOnOffer(err)
}

// checkTemplate judges only a group. Karpenter and machine sets choose their images and groups afresh.
func checkTemplate(ctx context.Context, t *target) (findings, error) {
	template, found := account.TemplateOf(t.Group)
	gone := func(id, problem, field, evidence string) (findings, error) {
		f := t.faultyTemplate(ctx, id, problem, field)
		f.Evidence = append(f.Evidence, evidence)
		f.Blame(incident.EC2Resource(id), incident.AutoScalingGroup(t.r.Account, t.r.Region, t.Pool.Group()))
		return f.Found()
	}
	if found && t.templateGone(ctx) {
		return gone(cmp.Or(template.ID, template.Name), "It does not exist, or not at that version.",
			"what is launched", "EC2 does not list it.")
	}
	if id := t.goneSubnet(); found && id != "" {
		return t.lostSubnet(id).Found()
	}
	if !found || len(t.next) == 0 || t.next[0].Model != "" {
		return nil, rule.ErrNotApplicable
	}

	next := t.next[0]
	if why := t.whyImageIsGone(ctx, next.ImageID); why != "" {
		return gone(next.ImageID, "Its AMI "+next.ImageID+" can no longer be launched.", "the AMI", why)
	}
	if why := t.whyImageIsUnfit(ctx, next.ImageID); why != "" {
		return gone(next.ImageID, "Its AMI "+next.ImageID+" is for another architecture than its instance type.",
			"the AMI or the type", why)
	}
	groups, err := t.r.SecurityGroups(ctx, "vpc-id", next.VPC)
	for _, id := range next.SecurityGroups {
		if err == nil && !slices.ContainsFunc(groups, func(g ec2.SecurityGroup) bool { return aws.ToString(g.GroupId) == id }) {
			return gone(id, "Its security group "+id+" does not exist in the group's VPC.", "the security groups",
				next.VPC+" does not have it.")
		}
	}
	return nil, nil
}

// whyImageIsGone is empty unless that is proven. A snapshot that does not list an image proves nothing.
func (t *target) whyImageIsGone(ctx context.Context, id string) string {
	if id == "" {
		return ""
	}
	switch image, err := t.r.Image(ctx, id); {
	case err == nil && image.State != "" && image.State != ec2.ImageStateAvailable && image.State != ec2.ImageStatePending:
		return fmt.Sprintf("%s is in the state %s.", id, image.State)
	case account.NotFound(err):
		return id + " was deregistered, or is no longer shared with this account."
	case err != nil && slices.Contains(t.scope.Removed, incident.EC2Resource(id)):
		return id + " was deregistered."
	}
	return ""
}

var otherFailure = launchRule{
	Doc: rule.Doc{
		ID:    "launch.failed",
		Title: "An instance could not be launched",
		When:  "A launch fails with a message that no other rule knows.",
		Fix:   "Read the group's activity history, or the log of what launched.",
	},
	Check: ofFailure(wordOtherFailure),
}

func wordOtherFailure(_ context.Context, t *target) (f finding) {
	f.Say("The launch failed: %s", cmp.Or(t.said.Capture("reason"), t.failure.Message, "AWS gave no reason."))
	switch {
	case t.writer == karpenter:
		f.Advise("Correct what AWS names, in Karpenter's EC2NodeClass or NodePool.")
		f.Do("Read the conditions of the NodeClaims and node classes.", "kubectl describe nodeclaims,ec2nodeclasses")
	case t.writer == machineAPI:
		f.Advise("Correct what AWS names, in the machine set or in the Machine API's credentials.")
		f.Do("Find the RunInstances call in CloudTrail, which has the full error.",
			t.aws("cloudtrail lookup-events --lookup-attributes AttributeKey=EventName,AttributeValue=RunInstances --max-items 5"))
	case t.Pool.Group() == "":
		f.Advise("Correct what AWS names. The group's activity history has the full error.")
		f.Do("List the latest activities of all groups.", t.aws("autoscaling describe-scaling-activities --max-items 10"))
	default:
		f.Advise("Read the group's activity history.")
		f.Do("List its latest activities.",
			t.aws("autoscaling describe-scaling-activities --auto-scaling-group-name %s --max-items 10", t.Pool.Group()))
	}
	return f
}
