package denial

import (
	"cmp"
	"context"

	"clustertrail/internal/draft"
	"clustertrail/shared/incident"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

var sessionPolicyDeny = denialRule{
	Doc: rule.Doc{
		ID:    "iam.session-policy-deny",
		Title: "The session was issued with a narrower policy",
		When:  "The message names a session policy, which cannot be read afterwards.",
		Fix:   "Change the policy that the issuer of the session passes.",
	},
	Check: func(_ context.Context, r *request) (findings, error) {
		if r.PolicyType != sessionPolicy {
			return nil, rule.ErrNotApplicable
		}
		f := r.finding(incident.Confirmed)
		f.Say("The credentials were issued with a session policy that does not permit %s, whatever %s is allowed.",
			r.action(), r.who.name())
		f.Cite("A session policy cannot be read after the session is made.")
		f.Advise("Change what issues the session, so that it passes a policy that permits %s.", r.action())
		f.Do("Find the AssumeRole or GetFederationToken event that made the session" + labelled(" ", r.who.Session) +
			". Its policy and policyArns parameters are the session policy. A Pod Identity association can have one too.")
		f.Do("Change it there and get new credentials. Changing the role's own policies does not help.")
		f.askIfIntended()
		return f.Found()
	},
}

var explicitDeny = denialRule{
	Doc: rule.Doc{
		ID:    "iam.explicit-deny",
		Title: "One of the caller's policies denies the call",
		When:  "The message says so, or a Deny in the principal's inline, attached or group policies matches.",
		Fix:   "Ask the policy's owner to narrow or detach it.",
	},
	Bites:   incident.NextCall,
	Cleared: "No Deny in the caller's policies matches.",
	Check:   checkExplicitDeny,
}

func checkExplicitDeny(_ context.Context, r *request) (findings, error) {
	denies, err := r.own.Denies.Apply(), r.identity.err
	f := r.finding(draft.ConfirmedIf(denies == policy.Yes || r.Explicit && !r.bare()))
	culprit, identifier := cmp.Or(lastSegment(r.PolicyARN), "a policy of "+r.who.name()), r.PolicyARN
	switch {
	case !r.concernsIdentity(), denies == policy.Maybe && !r.Explicit:
		return nil, rule.ErrNotApplicable
	case f.Confidence == incident.Confirmed, denies == policy.Maybe:
		f.citeDenies(r.own)
		f.citePolicies()
	case r.Explicit && err != nil:
		f.Confidence = incident.Possible
		f.Cite("The message does not say which kind: the caller's own, a boundary, a control policy or the resource's.")
		culprit = "some policy"
	default:
		return nil, err
	}
	if matches := surest(r.own.Denies); identifier != "" {
		f.Cite("The message names %s.", r.PolicyARN)
	} else if denies == policy.Yes || len(matches) == 1 {
		source := r.identity.SourceOf(matches[0])
		owner := cmp.Or(labelled(r.who.Account+" group ", source.Group), r.who.Principal)
		culprit = matches[0].Policy
		identifier = cmp.Or(source.ARN, owner+" "+source.Name)
	}
	f.Say("A Deny in %s forbids %s, and overrides every Allow.", culprit, r.Action)
	f.shareIfKnown("iam.explicit-deny", identifier)
	f.Advise("Ask the policy's owner to narrow the Deny, or to detach it from this caller.")
	f.Do("Ask why the Deny is there. If it is meant for this caller, make the request comply instead.")
	f.Do("Otherwise narrow its actions, resources or conditions, or detach it. " +
		"A policy that AWS manages can only be detached. Adding an Allow does not help.")
	f.verify(policy.Statement{})
	f.askIfIntended()
	return f.FoundDespite(err)
}

var boundaryDeny = denialRule{
	Doc: rule.Doc{
		ID:    "iam.boundary-deny",
		Title: "The permissions boundary leaves the call out",
		When:  "The message says so, or the principal's policies allow the call and its boundary does not.",
		Fix:   "Ask the boundary's owner to add the action.",
	},
	Reads:   grantReads,
	Bites:   incident.NextCall,
	Cleared: "No permissions boundary is in the way.",
	Check:   checkBoundary,
}

func checkBoundary(ctx context.Context, r *request) (findings, error) {
	var bound policy.Result
	if r.identity.Boundary != nil {
		bound = policy.Evaluate(r.asked, *r.identity.Boundary)
	}
	own, err := r.own.Allowed(), r.identity.err
	// Within one account the resource's policy is Allow enough, and the boundary still limits a role that it names.
	if g := r.guard; r.bare() && own == policy.No && g.err == nil && g.Allowed() == policy.Yes && !assumes(r.Action) {
		unbounded := *r
		unbounded.identity.Boundary = nil
		if unbounded.allowed() == policy.Yes && r.allowed() != policy.Yes {
			own = policy.Yes
		}
	}
	switch {
	case r.PolicyType == boundaryPolicy:
	case !r.concernsIdentity():
		return nil, rule.ErrNotApplicable
	case r.identity.Boundary == nil || bound.Allowed() == policy.Yes:
		return nil, err
	case bound.Allowed() == policy.Maybe, own == policy.No, r.lacksAllow() && own != policy.Yes,
		r.Explicit && bound.Denies.Apply() == policy.No:
		return nil, rule.ErrNotApplicable
	}
	boundaryARN := cmp.Or(r.PolicyARN, r.identity.BoundarySource.ARN)
	name, statement := "permissions boundary"+labelled(" ", lastSegment(boundaryARN)), narrowest(ctx, r)
	f := r.finding(incident.Confirmed)
	f.Say("The %s of %s does not permit %s.", name, r.who.name(), r.action())
	f.citeDenies(bound)
	f.citeUnmet(r.asked, bound.Allows)
	f.citeAllows(r.own)
	if boundaryARN != "" {
		f.Cite("The boundary is %s.", boundaryARN)
		f.Share("iam.boundary-deny", boundaryARN)
	}
	if err == nil && own == policy.No {
		f.Cite("The caller's own policies do not allow it either.")
		f.citePolicies()
	}
	f.Advise("Ask the owner of the %s to permit %s. Do not remove the boundary.", name, r.action())
	f.Do("The boundary needs a statement like this, and no Deny that matches. It applies to every principal "+
		"with that boundary. If AWS manages it, they must use a policy of their own instead.", statement.JSON())
	f.verify(statement)
	f.askIfIntended()
	return f.FoundDespite(err)
}
