package launch

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	kms "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/deploy"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/keypolicy"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

const kmsKeyID = "launch.kms-key"

var kmsKey = launchRule{
	Doc: rule.Doc{
		ID:    kmsKeyID,
		Title: "The volume's KMS key cannot be used",
		When: "A launch fails with Client.InternalError, InvalidKMSKey or an inaccessible key; " +
			"or a template's key is disabled, gone, or closed to Auto Scaling.",
		Fix: "Enable the key, and let AWSServiceRoleForAutoScaling, or Karpenter's role, use it and create grants.",
	},
	Bites:   incident.NextLaunch,
	Reads:   append([]string{"kms:*"}, groupReads...),
	Cleared: "Auto Scaling can use the keys that the template names.",
	Check: orAhead(wordKeyFailure, func(ctx context.Context, t *target) (findings, error) {
		if key, found := lo.Find(t.volumeKeys(ctx), volumeKey.faulty); found {
			return t.faultyKey(ctx, key).Found()
		}
		return nil, nil
	}),
}

// volumeKey is a key of the template, and what was found of it.
type volumeKey struct {
	// name is its ARN, or what the template calls it if it could not be described.
	name string
	// note completes the sentence "The volume key NAME".
	note   string
	usable bool
	// repair has a summary if the key is at fault.
	repair incident.Fix
}

func (k volumeKey) faulty() bool   { return k.repair.Summary != "" }
func (k volumeKey) String() string { return "The volume key " + k.name + " " + k.note + "." }

// blame adds the key to a finding's suspects, with the steps that repair it.
func (k volumeKey) blame(f *finding) {
	f.Resource = cmp.Or(f.Resource, k.name)
	f.Then(k.repair.Steps...)
	f.Blame(incident.KMSKey(k.name))
	f.Ties.ExplainedBy = append(f.Ties.ExplainedBy, incident.VolumeKey(k.name))
}

func (t *target) faultyKey(ctx context.Context, key volumeKey) finding {
	f := draft.New(incident.Confirmed, "")
	f.Principal = t.scalingRole()
	f.Summary = key.String()
	f.Fix.Summary = key.repair.Summary
	key.blame(&f)
	t.aboutTemplate(ctx, &f)
	t.share(&f, kmsKeyID)
	return f
}

// wordKeyFailure also explains Client.InternalError, which does not mention KMS although that is its usual cause.
// A faulty key confirms it. If every key is usable, it is only possible.
func wordKeyFailure(ctx context.Context, t *target) finding {
	keys := t.volumeKeys(ctx)
	if key, found := lo.Find(keys, volumeKey.faulty); found {
		return t.faultyKey(ctx, key)
	}
	var role string
	user := map[string]string{karpenter: "Karpenter's controller role", machineAPI: "the Machine API's role or user"}[t.writer]
	if user == "" {
		role = t.scalingRole()
		user = path.Base(role)
	}
	f := keypolicy.DiedAtLaunch(t.failure.Message, user)
	f.Principal = role
	allUsable := lo.EveryBy(keys, func(key volumeKey) bool { return key.usable })
	if len(keys) > 0 && allUsable && f.Confidence != incident.Confirmed {
		f.Confidence = incident.Possible
	}
	t.aboutTemplate(ctx, &f)
	for _, key := range keys {
		f.Evidence = append(f.Evidence, key.String())
		if !key.usable || allUsable {
			key.blame(&f)
		}
	}
	if allUsable {
		f.Fix.Steps = t.findKey(ctx)
	}
	t.share(&f, kmsKeyID)
	return f
}

func (t *target) scalingRole() string {
	return cmp.Or(aws.ToString(t.Group.ServiceLinkedRoleARN), fmt.Sprintf(
		"arn:%s:iam::%s:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling",
		deploy.Partition(t.region()), cmp.Or(t.r.Account, "ACCOUNT")))
}

func (t *target) keyIDs(ctx context.Context) []string {
	version, _ := t.Template(ctx, t.r)
	var ids []string
	for _, device := range version.LaunchTemplateData.BlockDeviceMappings {
		ids = append(ids, aws.ToString(lo.FromPtr(device.Ebs).KmsKeyId))
	}
	return names(ids...)
}

func (t *target) volumeKeys(ctx context.Context) []volumeKey {
	return lo.Map(t.keyIDs(ctx), func(id string, _ int) volumeKey { return t.checkKey(ctx, id) })
}

func (t *target) checkKey(ctx context.Context, id string) volumeKey {
	described, err := t.r.Key(ctx, id)
	if account.NotFound(err) {
		repair := draft.Fix("Name a key that exists in a new version of the launch template.")
		return volumeKey{name: id, note: "does not exist", repair: repair}
	}
	key := t.checkAccess(ctx, cmp.Or(aws.ToString(described.Arn), id), described)
	state := described.KeyState
	if state == "" || state == kms.KeyStateEnabled || state == kms.KeyStateUpdating {
		return key
	}
	repair := draft.Fix("Enable the key.", t.enable(key.name, state))
	if key.faulty() {
		repair = draft.Fix("Enable the key. "+key.repair.Summary, append(repair.Steps, key.repair.Steps...)...)
	}
	return volumeKey{name: key.name, note: "is in the state " + string(state), repair: repair}
}

// checkAccess judges whether Auto Scaling's role may use a key. Its description is empty if that could not be read.
func (t *target) checkAccess(ctx context.Context, name string, described kms.KeyMetadata) volumeKey {
	role := t.scalingRole()
	key := volumeKey{name: name, note: "could not be judged"}
	key.repair.Steps = []incident.Step{keypolicy.Admit(t.region(), name, keypolicy.ForVolumes(role)...)}
	switch {
	case described.KeyManager == kms.KeyManagerTypeAws:
		key.note, key.usable = "is managed by AWS, and needs no permission", true
	// KMS gives no key's policy to another account, and there the role needs a grant whatever the policy says.
	case cluster.AccountOf(name) != "" && cluster.AccountOf(name) != cluster.AccountOf(role):
		key.note = "is in another account, so " + path.Base(role) + " needs a grant on it"
		key.repair.Steps = []incident.Step{keypolicy.GrantVolumes(t.region(), name, role)}
	case described.Arn != nil:
		read, err := keypolicy.Read(ctx, t.r, name)
		if err != nil {
			return key
		}
		lacking, admitted := read.LackingForVolumes(role)
		if len(lacking) > 0 {
			key.note = fmt.Sprintf("has a policy that does not allow %s to call %s", path.Base(role), logtext.List(lacking, 5))
			key.repair.Summary = "In the key's policy, let " + path.Base(role) + " use the key and create grants. " +
				"That role cannot be edited, and naming only the account is not enough."
		} else if admitted {
			key.note, key.usable = "is enabled, and its policy admits "+path.Base(role), true
		}
	}
	return key
}

func (t *target) enable(key string, state kms.KeyState) incident.Step {
	enable := t.aws("kms enable-key --key-id %s", key)
	switch state {
	case kms.KeyStateDisabled:
		return incident.Do("Enable it.", enable)
	case kms.KeyStatePendingDeletion:
		return incident.Do("Cancel its deletion, which leaves it disabled, and enable it.",
			t.aws("kms cancel-key-deletion --key-id %s", key), enable)
	}
	return incident.Do("Restore its key material or key store, or name another key in a new version of the launch template.")
}

// findKey says how to find a key that the template does not name.
func (t *target) findKey(ctx context.Context) []incident.Step {
	steps := []incident.Step{keypolicy.FindDefault(t.region())}
	if version, _ := t.Template(ctx, t.r); version.LaunchTemplateData.ImageId != nil {
		steps = append(steps, incident.Do("Find the AMI's snapshots. describe-snapshots shows their keys.",
			t.aws("ec2 describe-images --image-ids %s --query Images[].BlockDeviceMappings[].Ebs",
				*version.LaunchTemplateData.ImageId)))
	}
	return steps
}
