package node

import (
	"context"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

var imds = nodeRule{
	Doc: rule.Doc{
		ID:    "node.imds",
		Title: "The node cannot use instance metadata",
		When:  "The metadata endpoint is disabled, or tokens are required on an Amazon Linux 2 AMI from before v20200723.",
		Fix:   "Enable the endpoint in the launch template, or use a newer AMI.",
	},
	Bites:    incident.NextLaunch,
	Replaces: fatalLineRules,
	Cleared:  "Instance metadata is available.",
	Check:    ofBoot(checkIMDS),
}

func checkIMDS(_ context.Context, t *target) ([]finding, error) {
	f := draft.New(incident.Confirmed, "")
	switch {
	case t.Metadata.Disabled:
		f.Say("The instance metadata endpoint is disabled, so the node gets neither its user data nor its credentials.")
		f.Cite("%s has MetadataOptions.HttpEndpoint set to disabled.", t.name())
		f.Advise("Set HttpEndpoint to enabled. To keep pods out, require tokens with a hop limit of 1 instead.")
	case t.Metadata.TokensRequired && t.image.al2Before("20200723"):
		f.Resource = t.image.name
		f.Say("The instance requires IMDSv2 tokens, which %s cannot send.", t.image.name)
		f.Cite("%s has MetadataOptions.HttpTokens set to required.", t.name())
		f.Advise("Use an AMI of v20200723 or later.")
	default:
		return nil, nil
	}
	f.Then(t.relaunchStep())
	return f.Found()
}

const profileMissingID = "node.instance-profile-missing"

var profileMissing = nodeRule{
	Doc: rule.Doc{
		ID:    profileMissingID,
		Title: "The node has no IAM role",
		When: "An EKS node has no instance profile, one without a role, or a role that does not trust EC2; " +
			"a Fargate profile's role is gone or does not trust Fargate; or a pasted kubelet log says NoCredentialProviders.",
		Fix: "Put a profile with the node role in the launch template.",
	},
	Bites:    incident.NextLaunch,
	Replaces: fatalLineRules,
	Reads:    []string{"iam:*", "ec2:DescribeInstances", "eks:*FargateProfile*"},
	Cleared:  "The node has a role.",
	Check:    onlyIf(unregistered, checkProfile),
}

const (
	ec2Service     = "ec2.amazonaws.com"
	fargateService = "eks-fargate-pods.amazonaws.com"
)

func checkProfile(ctx context.Context, t *target) ([]finding, error) {
	role, err := t.role(ctx)
	if err == nil && !t.Platform.Instances && !strings.Contains(role.trust, fargateService) {
		return t.fargateNotTrusted(path.Base(t.Role)).Found()
	}
	if err == nil && t.Platform.Instances && t.Profile != "" && shutsOutEC2(role.trust) {
		return t.ec2NotTrusted(role.name).Found()
	}
	if !errors.Is(err, errNoRole) {
		if err == nil && !t.Platform.Instances {
			return checkFargateSource(ctx, t, role)
		}
		return nil, err
	}
	f := draft.New(incident.Confirmed, t.Profile)
	switch {
	case t.Role != "":
		f.Resource = path.Base(t.Role)
		f.Say("Role %s of %s does not exist.", f.Resource, t.Pool)
		f.Cite("IAM does not know %s.", t.Role)
		f.Advise("Create the role again, and replace %s.", t.Pool)
		f.Blame(t.roleRef(f.Resource))
	case t.Profile == "":
		f.Say("The node has no instance profile, so the kubelet has no credentials to sign in with.")
		f.Cite("%s has no IamInstanceProfile.", t.name())
		f.Fix = draft.Fix("Put an instance profile that holds the node role in the launch template.", t.relaunchStep())
	default:
		f.Say("Instance profile %s holds no role, or was deleted, so the kubelet has no credentials to sign in with.", t.Profile)
		f.Cite("%s uses instance profile %s, for which IAM lists no role.", t.name(), t.Profile)
		f.Fix = draft.Fix("Add the node role to the instance profile, and replace the failed instances.", t.addRoleStep(ctx))
		f.Blame(incident.InstanceProfile(t.r.Account, t.Profile))
		f.Share(profileMissingID, t.cluster.Key(), t.Profile)
	}
	f.Blame(t.templateRefs(ctx)...)
	return f.Found()
}

// shutsOutEC2 reports whether a trust policy can be read, and has no statement that could be for EC2.
func shutsOutEC2(trust string) bool {
	trust, _ = url.PathUnescape(trust) // A profile's copy is encoded. What cannot be decoded is empty, and no policy.
	document, err := policy.Parse("", trust)
	return err == nil && len(document.Statements) > 0 && !strings.Contains(trust, `"ec2.`) && !strings.Contains(trust, `"*"`)
}

func (t *target) ec2NotTrusted(role string) draft.Finding {
	f := t.notTrusted(role, ec2Service)
	f.Say("Node role %s does not trust %s, so the kubelet gets no credentials to sign in with.", role, ec2Service)
	f.Cite("%s uses instance profile %s, which holds that role.", t.name(), t.Profile)
	f.Share(profileMissingID, t.cluster.Key(), role)
	return f
}

func (t *target) fargateNotTrusted(role string) draft.Finding {
	f := t.notTrusted(role, fargateService)
	f.Say("Pod execution role %s does not trust %s, so Fargate cannot start pods.", role, fargateService)
	f.Cite("%s uses %s.", draft.Capital(t.Pool.String()), t.Role)
	return f
}

func (t *target) notTrusted(role, service string) draft.Finding {
	f := draft.New(incident.Confirmed, role)
	f.Advise("Let %s assume the role.", service)
	f.Do("Add it to the role's trust policy.", amend.TrustOf(role).Adding(amend.Trusting(service, "sts:AssumeRole"))...)
	f.Blame(t.roleRef(role))
	return f
}

// addRoleStep names the role if the cluster's other nodes all have the same one.
func (t *target) addRoleStep(ctx context.Context) incident.Step {
	neighbours, _ := t.running(ctx, "vpc-id", t.VPC)
	names := lo.Uniq(lo.FilterMap(neighbours, func(other spec, _ int) (string, bool) {
		role, err := t.target(other).role(ctx)
		return role.name, err == nil
	}))
	prose, name := "Add the role. Replace NODE_ROLE with its name.", "NODE_ROLE"
	if len(names) == 1 {
		prose, name = "Add the role that the cluster's other nodes have.", names[0]
	}
	return incident.Do(prose, t.aws("iam add-role-to-instance-profile --instance-profile-name %s --role-name %s", t.Profile, name))
}

var clusterTag = nodeRule{
	Doc: rule.Doc{
		ID:    "node.cluster-tag",
		Title: "The instance's cluster tag is missing or wrong",
		When: "An EKS instance lacks kubernetes.io/cluster/NAME, or carries another cluster's too. " +
			"It is fatal up to kubelet 1.25, and a suspect later.",
		Fix: "Tag the instances, and propagate the group's tag at launch.",
	},
	Bites:   incident.NextLaunch,
	Cleared: "The instance carries the cluster's tag.",
	Check:   ofBoot(checkClusterTag),
}

// lastInTreeKubelet is the last minor version whose EKS AMIs use the cloud provider that needs the tag.
const lastInTreeKubelet = 25

func checkClusterTag(ctx context.Context, t *target) ([]finding, error) {
	if !t.Platform.EKSAPI {
		return nil, rule.ErrNotApplicable
	}
	name, owners := t.cluster.Name, t.Owners()
	if slices.Equal(owners, []string{name}) || len(owners) == 0 && t.Tags["KubernetesCluster"] == name {
		return nil, nil
	}
	key := cluster.OwnershipTag + name
	f := draft.New(incident.Possible, key)
	f.Say("The instance carries another cluster's tag beside %s, so kubelet 1.25 and older do not start.", key)
	f.Fix = draft.Fix("Give the instances the tag "+key+" and no other cluster's.", t.relaunchStep())
	if !slices.Contains(owners, name) {
		f.Say("The instance lacks the tag %s, without which kubelet 1.25 and older do not start.", key)
		f.Cite("%s has no tag %s.", t.name(), key)
		t.adviseOnGroupTag(ctx, &f, key)
	}
	for _, other := range lo.Without(owners, name) {
		f.Cite("%s has the tag %s.", t.name(), cluster.OwnershipTag+other)
	}
	external := slices.Contains(lo.FromPtr(t.settings()).Options, "--cloud-provider=external")
	if minor, exact := t.kubeletMinor(ctx); minor > 0 && minor <= lastInTreeKubelet && !external {
		f.Confidence = draft.ConfirmedIf(exact && t.dataErr == nil)
		f.Cite("Kubelet 1.%d uses the in-tree AWS cloud provider, which reads that tag.", minor)
	}
	return f.Found()
}

func (t *target) adviseOnGroupTag(ctx context.Context, f *draft.Finding, key string) {
	name := t.Pool.Group()
	if name == "" {
		return
	}
	group, _ := t.r.Group(ctx, name)
	for _, tag := range group.Tags {
		if aws.ToString(tag.Key) == key && !aws.ToBool(tag.PropagateAtLaunch) {
			f.Cite("The group has the tag, but with PropagateAtLaunch off.")
		}
	}
	tag := awscli.GroupTag(name, key, "owned", true)
	f.Fix.Steps = []incident.Step{incident.Do("Have the group tag what it launches. Then terminate the failed instances.",
		t.aws("autoscaling create-or-update-tags --tags", awscli.JSON([]any{tag})))}
}
