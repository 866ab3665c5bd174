package denial

import (
	"cmp"

	"clustertrail/internal/awscli"
	"clustertrail/shared/cluster"
	"clustertrail/shared/internal/keypolicy"
	"clustertrail/shared/internal/platform"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
)

// grantElsewhere writes the fix for a principal whose policies someone or something else writes.
// It reports whether the caller is one.
func (f *finding) grantElsewhere(statements []policy.Statement) bool {
	r, who := f.r, f.r.who
	switch stock := stockPolicyFor(r); {
	case who.isLinkedRole() && serviceOf(r.Action) == "kms":
		f.admitToKey()
	case who.isLinkedRole():
		f.Advise("A service-linked role cannot be edited. Change what asks the service for this, or the resource's own policy.")
		f.Do("Find what makes " + cmp.Or(who.InvokedBy, "the service") + " use " + cmp.Or(r.Resource, "the resource") + ".")
	case who.IsPerson():
		f.Advise("Add %s to the permission set in IAM Identity Center, which owns this role.", r.Action)
		f.Do("Add this statement to the permission set, then provision it again.", statementsJSON(statements))
		f.askIfIntended()
	case r.isNodesOwn() && platform.Of(who.from.Cluster).PoliciesFromSpec:
		f.editKOpsSpec(statements)
	case stock != "" && who.Role() != "" && !r.identity.Has(lastSegment(stock)):
		f.Advise("Attach the AWS managed policy %s to %s.", lastSegment(stock), who.name())
		f.Do("Attach the policy.",
			awscli.Global("iam attach-role-policy --role-name %s --policy-arn %s",
				who.Role(), r.arnIn("iam", "", "aws", "policy/"+stock)))
		f.verify(policy.Statement{})
	case who.isOperator():
		f.renewOperator()
		f.askIfIntended()
	case who.from.Via == cluster.NodeRole && !r.isNodesOwn():
		f.giveOwnRole(binding{})
	default:
		return false
	}
	return true
}

func (f *finding) renewOperator() {
	switch who := f.r.who; who.from.Via {
	case cluster.ROSA:
		f.Advise("Bring the cluster's operator roles up to its release with rosa upgrade roles.")
		f.Do("Upgrade the roles. Replace VERSION with the version that the cluster runs.",
			logtext.Command("rosa", "upgrade", "roles", "--cluster", who.clusterName(), "--cluster-version", "VERSION"))
	case cluster.OpenShiftMint:
		const oc = "oc -n openshift-cloud-credential-operator "
		f.Advise("Let the Cloud Credential Operator write the user's policy again. It would undo any edit of yours.")
		f.Do("See whether the CredentialsRequest lists "+f.r.Action+", and whether it was provisioned.",
			oc+logtext.Command("get", "credentialsrequest", cmp.Or(who.component.CredentialsRequest, "NAME"), "-o", "yaml"))
		f.Do("If the operator cannot sync, restore its root credential in kube-system/aws-creds. Its log says why.",
			oc+"logs deploy/cloud-credential-operator -c cloud-credential-operator")
	default:
		f.Advise("Update the operator roles with ccoctl from this release's CredentialsRequests. An upgrade does not do that.")
		f.Do("Extract the CredentialsRequests of the release that the cluster runs.",
			`oc adm release extract --credentials-requests --cloud=aws --to=credrequests \`,
			`  --from="$(oc get clusterversion version -o jsonpath='{.status.desired.image}')"`)
		f.Do("Update the roles with that release's ccoctl, under the name that they were made with.",
			logtext.Command("ccoctl", "aws", "create-iam-roles", "--name", who.clusterName(), "--region", who.region(),
				"--credentials-requests-dir", "credrequests", "--identity-provider-arn", cmp.Or(f.r.providerARN(), "PROVIDER_ARN")))
	}
}

func (f *finding) editKOpsSpec(statements []policy.Statement) {
	name := f.r.who.clusterName()
	edit := "Add this to spec.additionalPolicies, under node or master as the role's name says."
	if serviceOf(f.r.Action) == "ecr" {
		edit = "Set spec.iam.allowContainerRegistry to true. Or: " + uncapital(edit)
	}
	f.Advise("Allow %s in the cluster's kOps spec. kOps writes this role's policies, and would undo any edit of yours.", f.r.Action)
	f.Do("Open the spec.", logtext.Command("kops", "edit", "cluster", "--name", name))
	f.Do(edit, statementsJSON(statements))
	f.Do("Preview the change. Run it again with --yes to apply it.", logtext.Command("kops", "update", "cluster", "--name", name))
}

// admitToKey is the fix that names the caller in a key's policy.
func (f *finding) admitToKey() {
	r, principal := f.r, cmp.Or(f.r.identity.ARN, unknownResource)
	statements := []policy.Statement{keypolicy.Use(principal, r.Action)}
	// An encrypted volume needs several actions, and would otherwise fail on the next.
	if startsWithAny(r.who.InvokedBy, "ec2.", "autoscaling.") || r.who.isLinkedRole() {
		statements = keypolicy.ForVolumes(principal)
	}
	key := keypolicy.Editable(r.who.region(), cmp.Or(r.Resource, "KEY_ARN"))
	f.Advise("Ask the key's owner to name %s in the key policy, or to give it a grant.", r.who.name())
	f.Do("In the key's account, add this to the key policy.", key.Replacing(r.guard.allDeleted(), statements...)...)
	if !r.who.isLinkedRole() && !r.who.component.Known() {
		f.askIfIntended()
	}
}
