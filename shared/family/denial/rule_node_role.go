package denial

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/platform"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

var nodeRoleFallback = denialRule{
	Doc: rule.Doc{
		ID:    "iam.node-role-fallback",
		Title: "A pod calls with the node's role",
		When:  "A node's session lacks an Allow, and the caller is a known component or an application, not a node agent.",
		Fix:   "Give the pod's service account a role of its own and restart the pods. Do not widen the node's role.",
	},
	Reads: []string{"iam:ListRoles", "eks:DescribeCluster", "eks:*PodIdentityAssociation*"},
	Check: checkNodeRoleFallback,
}

func checkNodeRoleFallback(ctx context.Context, r *request) (findings, error) {
	who, err := r.who, r.identity.err
	// A paste often comes with no account, and AWS's sentence must do.
	sentenceShows := r.pasted() && r.Named
	// With kiam or kube2iam, a node's role is meant to assume the roles of pods.
	mayBeProxy := r.pasted() && err != nil && assumes(r.Action)
	switch {
	case who.from.Via != cluster.NodeRole || r.isNodesOwn() || !r.mayLackAllow():
		return nil, rule.ErrNotApplicable
	case mayBeProxy && r.bare(),
		err != nil && !who.component.Known() && !sentenceShows,
		r.own.Allows.Apply() == policy.Maybe && r.bare():
		return nil, err
	}
	f := r.finding(draft.ConfirmedIf(who.component.Known() && err == nil && who.from.Cluster != nil))
	f.citePolicies()
	if mayBeProxy {
		f.Confidence = incident.Possible
		f.Say("An instance's role is not allowed to assume %s. The caller may be a pod with no role of its own. "+
			"With kiam or kube2iam the call is meant: the instance's role must allow it, and so must that role's trust policy.",
			cmp.Or(r.Resource, "another role"))
		f.giveOwnRole(binding{})
		return f.FoundDespite(err)
	}
	if !who.component.Known() {
		f.Say("The node's role does not allow %s. Nodes do not make that call, so the caller is probably a pod with no role.", r.Action)
		if err != nil {
			f.Confidence = lo.Ternary(r.bare(), incident.Possible, incident.Likely)
			f.Say("An instance's role was refused %s. If the instance is a node, the caller is probably a pod that "+
				"has no role of its own, or whose SDK does not use it.", r.Action)
		}
		f.giveOwnRole(binding{})
		return f.FoundDespite(err)
	}
	f.Say("%s has no role of its own, so it calls with the node's, which does not allow %s.", who.subject(), r.Action)
	if namespace, name := who.component.UsualServiceAccount(); name != "" {
		f.Cite("Its usual service account is %s/%s.", namespace, name)
	}
	prepared := preparedRoles(ctx, r)
	for _, b := range prepared {
		f.Cite("Role %s is already set up for %s.", lastSegment(b.role), b.serviceAccount())
	}
	f.giveOwnRole(lo.FirstOrEmpty(prepared))
	return f.FoundDespite(err)
}

// noteNodeRole is for a call that another side's policy refuses, which may be right to refuse a node's role.
func noteNodeRole(r *request, f *incident.Finding) {
	proviso := ""
	switch {
	case !r.who.mayBeOnNodeRole() || r.isNodesOwn() || r.who.HasRole(r.Resource) || r.who.InvokedBy != "":
		return
	case (f.Rule == trustID || f.Rule == denied.ID) && r.Action == assumeRoleAction:
		proviso = ", unless kiam or kube2iam calls for it"
	case f.Rule != resourcePolicyID || r.Explicit || r.Fault != "":
		return
	}
	f.Summary += " The caller has an instance's role, " +
		"so it is probably a pod that uses the node's role in place of its own" + proviso + "."
	f.Fix.Summary = "If the caller is a pod, make it use a role of its own. Otherwise: " + uncapital(f.Fix.Summary)
	f.Fix.Steps = slices.Insert(f.Fix.Steps, 0, incident.Do("Run this in the pod. If it shows the node's role, give the "+
		"service account a role and restart the pod. What the node's role may do, every pod on the node may do.",
		"aws sts get-caller-identity"))
}

// preparedRoles finds the roles that trust the component's service account in this cluster, or are associated with it.
// They only add detail, and the runner lists any read that fails.
func preparedRoles(ctx context.Context, r *request) []binding {
	in := r.who.from.Cluster
	if !platform.Of(in).EKSAPI {
		return nil
	}
	isComponents := func(b binding) bool { return b.component().ID == r.who.component.ID }
	described, _ := r.home().Cluster(ctx, in.Name)
	byIssuer, _ := trustBindings(ctx, r.home())
	trusting := slices.DeleteFunc(byIssuer[cluster.IssuerOfEKS(described)], func(b binding) bool { return !isComponents(b) })
	associated, _ := associations(ctx, r.home(), in.Name, isComponents)
	return append(trusting, associated...)
}

// giveOwnRole gives the pod a role: the one that was prepared for it, if that is known.
func (f *finding) giveOwnRole(prepared binding) {
	who := f.r.who
	namespace, name := who.component.UsualServiceAccount()
	namespace = cmp.Or(prepared.namespace, namespace, "NAMESPACE")
	name = cmp.Or(prepared.name, name, "SERVICE_ACCOUNT")
	role := cmp.Or(prepared.role, "ROLE_ARN")
	what := cmp.Or(labelled("role ", lastSegment(prepared.role)), "a role of its own")
	f.Advise("Give the pod's service account %s and restart the pods. Do not widen the node's role.", what)
	if prepared.role == "" {
		f.Do("Make a role for the workload that allows " + f.r.Action + ", and use its ARN for ROLE_ARN below." +
			labelled(" Its reference policy is at ", who.component.ReferenceURL(who.from.Workload.Version)))
	}
	f.Do("For IAM roles for service accounts, annotate the service account.",
		logtext.Command("kubectl", "-n", namespace, "annotate", "serviceaccount", name, "--overwrite",
			"eks.amazonaws.com/role-arn="+role))
	if who.from.Cluster == nil || platform.Of(who.from.Cluster).EKSAPI {
		f.Do("Or, for Pod Identity, add an association. The role must trust pods.eks.amazonaws.com, "+
			"and the agent must run on the node.",
			who.aws("eks create-pod-identity-association --cluster-name %s --namespace %s --service-account %s --role-arn %s",
				who.clusterName(), namespace, name, role))
	}
	f.Do("Restart the pods: they get their credentials when they start.",
		logtext.Command("kubectl", "-n", namespace, "delete", "pods", "--field-selector", "spec.serviceAccountName="+name))
	if who.from.Cluster == nil && !who.component.Known() {
		f.Do("The instance could not be tied to a cluster. If it is not a node, allow the action to its own role instead.")
	}
	f.askIfIntended()
}
