package denial

import (
	"cmp"
	"context"
	"errors"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const (
	podIdentityService = "pods.eks.amazonaws.com"
	podIdentityAction  = "eks-auth:AssumeRoleForPodIdentity"

	errNoCluster rule.Gap = "The cluster is not known, so its Pod Identity associations could not be read."
)

var podIdentityTrust = amend.Trusting(podIdentityService, assumeRoleAction, tagSessionAction)

// checkPodIdentityTrust is the trust check when EKS cannot assume an associated role. CloudTrail shows the node
// as the caller and names no role, so each of the cluster's associations is tested.
func checkPodIdentityTrust(ctx context.Context, r *request) (findings, error) {
	found, _, err := untrustingRoles(ctx, r)
	if len(found) > 0 || r.foreseen {
		return found, err
	}
	f := r.finding(incident.Likely)
	f.Say("The role of the pod's Pod Identity association does not trust %s for both sts:AssumeRole and sts:TagSession. "+
		"The node's role is not at fault.", podIdentityService)
	f.Do("Find the association of the pod's service account. Describe it to see its role, and use that for ROLE below.",
		r.who.aws("eks list-pod-identity-associations --cluster-name %s", cmp.Or(r.Params.Cluster, r.who.clusterName())))
	f.addTrust("ROLE", podIdentityTrust)
	return f.FoundDespite(err)
}

// podIdentityCluster is the cluster that the request names or, for text that names none, the account's only one.
func podIdentityCluster(ctx context.Context, r *request) *incident.Cluster {
	names := []string{r.Params.Cluster}
	if r.Params.Cluster == "" {
		names, _ = r.home().ClusterNames(ctx) // The view records each failed read.
	}
	if len(names) != 1 {
		return nil
	}
	described, err := r.home().Cluster(ctx, names[0])
	if err != nil {
		return nil
	}
	return cluster.OfEKS(r.home(), described)
}

// untrustingRoles has a finding for each association whose role surely refuses EKS. The verdict is for them all.
func untrustingRoles(ctx context.Context, r *request) (found findings, verdict policy.Truth, err error) {
	if r.who.from.Cluster == nil {
		return nil, policy.Maybe, errNoCluster
	}
	bindings := r.bindings
	if !r.foreseen {
		bindings, err = associations(ctx, r.home(), r.who.from.Cluster.Name, anyBinding)
	}
	verdict = policy.Yes
	if err != nil || len(bindings) == 0 {
		verdict = policy.Maybe
	}
	for _, b := range bindings {
		f, trusts, readErr := checkAssociation(ctx, r, b)
		verdict = min(verdict, trusts)
		err = errors.Join(err, readErr)
		if trusts == policy.No {
			found = append(found, f.Finding.Finding)
		}
	}
	return found, verdict, err
}

func checkAssociation(ctx context.Context, r *request, b binding) (*finding, policy.Truth, error) {
	clusterName, role, owner := r.who.from.Cluster.Name, lastSegment(b.role), cluster.AccountOf(b.role)
	f := r.finding(incident.Confirmed)
	f.Principal = b.role
	f.Cite("Cluster %s associates service account %s with role %s.", clusterName, b.serviceAccount(), role)
	f.blameTrust(b.role)
	trust, err := readTrust(ctx, r.readerOf(b.role), role)
	if account.NotFound(err) {
		return f.noSuchRole(b.role), policy.No, nil
	}
	if err != nil {
		return f, policy.Maybe, err
	}
	asked := policy.Request{
		Resource:  b.role,
		Principal: policy.Principal{Service: podIdentityService},
		Context: policy.Context{}.
			With("aws:SourceAccount", owner).
			With("aws:RequestTag/eks-cluster-name", clusterName).
			With("aws:RequestTag/kubernetes-namespace", b.namespace).
			With("aws:RequestTag/kubernetes-service-account", b.name),
	}
	if region := r.who.from.Region; region != "" {
		clusterARN := Call{Caller: cluster.Caller{Principal: b.role}}.arnIn("eks", region, owner, "cluster/"+clusterName)
		asked.Context = asked.Context.With("aws:SourceArn", clusterARN).With("aws:RequestTag/eks-cluster-arn", clusterARN)
	}
	verdict := policy.Yes
	var refused []string
	for _, action := range podIdentityTrust.Action {
		if b.untagged && action == tagSessionAction {
			continue
		}
		asked.Action = action
		result := policy.Evaluate(asked, trust)
		verdict = min(verdict, result.Allowed())
		if result.Allowed() == policy.No {
			refused = append(refused, action)
			f.citeDenies(result)
			f.citeUnmet(asked, result.Allows)
		}
	}
	f.Say("Role %s does not trust %s for %s, so the pods of %s get no credentials.",
		role, podIdentityService, draft.All(refused), b.serviceAccount())
	f.addTrust(role, podIdentityTrust)
	f.Advise("Let %s assume role %s and tag the session.", podIdentityService, role)
	return f, verdict, nil
}
