package node

import (
	"cmp"
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/nodespec"
	"clustertrail/shared/rule"
	"clustertrail/shared/userdata"
)

// target is what the rules judge: an instance, a pool's next node, or pasted text, which has an empty spec.
type target struct {
	*clusterView
	spec

	data     userdata.Data
	dataErr  error
	image    image
	imageErr error

	// What was observed of an instance. peers are the pool's overdue instances, this one among them.
	verdict   verdict
	log       bootLog
	logErr    error
	signIn    signIn
	signInErr error
	peers     []spec
	// sameAsSibling is what the comparison with a node that joined has ruled out.
	sameAsSibling []string

	// For a next node: the survey's scope, and whether a node has joined from the same template version.
	scope      rule.Scope
	bootProven bool
	// forerunners are the running instances of its pool.
	forerunners []spec

	paste *paste
}

func (t *target) isNext() bool { return t.Instance == "" && t.paste == nil }

// name starts a sentence about the node.
func (t *target) name() string { return cmp.Or(t.Instance, "The next node of "+t.GroupName()) }

// maxReads is how many empty consoles are read in search of one that is not.
const maxReads = 3

// firstUseful reads for one instance after another until an answer will do. Failing that, it gives the first one's.
// A read that a snapshot lacks costs nothing, and does not count.
func firstUseful[T any](ids []string, read func(id string) (T, error), useful func(T) bool) (_ T, from string, _ error) {
	reads := 0
	for _, id := range ids {
		value, err := read(id)
		if err == nil && useful(value) {
			return value, id, nil
		}
		if account.NotOnOffer(err) {
			continue
		}
		reads++
		if err != nil || reads == maxReads {
			break
		}
	}
	value, err := read(ids[0]) // The reader remembers.
	return value, ids[0], err
}

// readUserData reads the image, and the user data of the template or of any of the instances, which all have the same.
func (t *target) readUserData(ctx context.Context, instances ...string) *target {
	if !t.Platform.OwnBoot {
		return t
	}
	var raw []byte
	if len(instances) > 0 {
		read := func(id string) ([]byte, error) { return t.r.UserData(ctx, id) }
		raw, _, t.dataErr = firstUseful(instances, read, func([]byte) bool { return true })
	} else if t.Template.ID != "" {
		raw, t.dataErr = t.r.TemplateUserData(ctx, t.Template)
	}
	t.data = userdata.Parse(raw)
	if t.ImageID != "" {
		described, err := t.r.Image(ctx, t.ImageID)
		t.image, t.imageErr = imageNamed(aws.ToString(described.Name)), err
	}
	return t
}

// settings returns the cluster settings that the node's system obeys, or nil. An unknown system may obey any of them.
func (t *target) settings() *userdata.Join {
	switch t.image.system {
	case al2:
		return t.data.Bootstrap
	case al2023:
		return t.data.NodeConfig
	case bottlerocket:
		return t.data.Bottlerocket
	}
	return t.data.Join()
}

// ownedByCluster reports whether something that launches only nodes launched it.
func (t *target) ownedByCluster() bool {
	return t.Nodegroup() != "" || t.Pool.Tag != "" && (t.Pool.Group() == "" || !t.Platform.EKSAPI)
}

// meantToJoin tells a node from a bastion or another machine that only carries the cluster's tag.
func (t *target) meantToJoin() bool {
	return t.image.system != "" || t.data.Join() != nil || t.data.Kubeadm || t.data.Ignition
}

// reachedAPI reports whether the kubelet is known to have reached the API server.
func (t *target) reachedAPI() bool {
	return t.verdict.state == notReady || t.signIn.granted || t.signIn.denied
}

// kubeletMinor is the image's, or failing that the cluster's, which is an upper bound. It is 0 when neither is known.
func (t *target) kubeletMinor(ctx context.Context) (minor int, exact bool) {
	if t.image.minor > 0 {
		return t.image.minor, true
	}
	described, _ := t.eks(ctx)
	return minorOf(aws.ToString(described.Version)), false
}

// templateRefs names the launch templates behind the node. What cannot be read only leaves a change unlisted.
func (t *target) templateRefs(ctx context.Context) []incident.Ref {
	if t.Instance == "" {
		return t.LaunchRefs(t.r)
	}
	refs := nodespec.TemplateRefs(t.r, t.Template)
	if name := t.Pool.Group(); name != "" {
		group, _ := t.r.Group(ctx, name)
		template, _ := account.TemplateOf(group)
		refs = append(refs, nodespec.TemplateRefs(t.r, template)...)
	}
	// A node group launches from EKS's copy, and people edit the original.
	group, _ := t.nodegroup(ctx, t.spec)
	named := lo.FromPtr(group.LaunchTemplate)
	original := account.Template{ID: aws.ToString(named.Id), Name: aws.ToString(named.Name)}
	return append(refs, nodespec.TemplateRefs(t.r, original)...)
}

// aws writes a command for the cluster's region.
func (t *target) aws(form string, values ...string) string {
	return awscli.Command(lo.FromPtr(t.cluster).Region, form, values...)
}

func (t *target) readConsoleStep(id string) incident.Step {
	return incident.Do("Read the boot log.", t.aws("ec2 get-console-output --instance-id %s --latest --output text", id))
}

// relaunchStep ends a fix to what an instance reads only at its first boot.
func (t *target) relaunchStep() incident.Step {
	step := "Make the change in the launch template."
	switch {
	case t.Nodegroup() != "":
		step = "Make the change in a new version of the launch template, and update node group " + t.Nodegroup() + " to it."
	case t.Pool.Tag != "" && t.Pool.Group() == "":
		step = "Make the change in the definition of " + t.Pool.String() + "."
	case t.Template.ID != "":
		step = "Make the change in a new version of launch template " + t.Template.ID + ", and point the group at it."
	}
	if t.isNext() {
		return incident.Do(step)
	}
	return incident.Do(step + " Then terminate the failed instances.")
}

// onlyIf makes a check not applicable to other targets.
func onlyIf(applies func(*target) bool, inner check) check {
	return func(ctx context.Context, t *target) ([]finding, error) {
		if !applies(t) {
			return nil, rule.ErrNotApplicable
		}
		return inner(ctx, t)
	}
}

// inSubnet is false for pasted text and for a terminated instance.
func inSubnet(t *target) bool { return t.Subnet != "" }

// unregistered is for the causes that would have kept the node from registering at all.
func unregistered(t *target) bool { return inSubnet(t) && t.verdict.state != notReady }

// ownsBoot reports whether the user chose what the node boots with, and that can be seen.
func ownsBoot(t *target) bool {
	return unregistered(t) && t.Platform.OwnBoot && (!t.isNext() || t.Template.ID != "" && t.Model == "")
}

// ofBoot wraps a check of the image, user data or options that a node boots with. Its findings blame the template.
func ofBoot(inner check) check {
	return onlyIf(ownsBoot, func(ctx context.Context, t *target) ([]finding, error) {
		if t.bootProven {
			return nil, nil
		}
		found, err := inner(ctx, t)
		for n := range found {
			found[n].Ties.Blames = t.templateRefs(ctx)
			found[n].Fix.Steps = append(found[n].Fix.Steps, t.rollbackSteps(ctx)...)
		}
		if len(found) == 0 && !errors.Is(err, rule.ErrNotApplicable) {
			err = errors.Join(err, t.imageErr)
		}
		return found, err
	})
}

// ofUserData is ofBoot for a check that cannot do without the user data.
func ofUserData(inner check) check {
	return ofBoot(func(ctx context.Context, t *target) ([]finding, error) {
		if t.dataErr != nil {
			return nil, t.dataErr
		}
		return inner(ctx, t)
	})
}
