package denial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/component"
	"clustertrail/shared/policy"
)

// binding gives a role to a service account.
type binding struct {
	role      string
	namespace string
	name      string
	via       cluster.Via
	// issuer is set for IRSA.
	issuer string
	// declared means that EKS names the role. Otherwise only the role's trust policy suggests that it is used.
	declared bool
	// unsure means that an association, which could not be read, may have taken its place.
	unsure bool
	// clusterRole is the EKS cluster's own role.
	clusterRole string
	// version is an add-on's.
	version string
	// target is the role that Pod Identity goes on to assume, if any.
	target string
	// untagged means that Pod Identity sets no session tags.
	untagged bool
	// lost means that the role trusted the service account until the change that is being surveyed.
	lost bool
}

func (b binding) serviceAccount() string { return b.namespace + "/" + b.name }

func (b binding) component() component.Component {
	return component.ByServiceAccount(b.namespace, b.name)
}

// trustBindings finds the service accounts that the account's roles trust, by issuer.
func trustBindings(ctx context.Context, r *account.Reader) (map[string][]binding, error) {
	roles, err := r.Roles(ctx)
	found := map[string][]binding{}
	for _, role := range roles {
		trust, _ := policy.Parse("", aws.ToString(role.AssumeRolePolicyDocument)) // One that cannot be read trusts no one.
		for _, trusted := range cluster.TrustedIdentities(trust) {
			for _, subject := range trusted.Subjects {
				if namespace, name, ok := meantAccount(subject); ok {
					found[trusted.Issuer] = append(found[trusted.Issuer], binding{
						role:      aws.ToString(role.Arn),
						namespace: namespace,
						name:      name,
						via:       cluster.IRSA,
						issuer:    trusted.Issuer,
					})
				}
			}
		}
	}
	return found, err
}

// meantAccount reads a trusted subject, also where a slash stands for the colon. No token has such a subject.
func meantAccount(subject string) (namespace, name string, ok bool) {
	namespace, name, ok = cluster.ServiceAccountOf(strings.Replace(subject, "/", ":", 1))
	return namespace, name, ok && (name != "" || strings.Contains(namespace, "*"))
}

// associations finds a cluster's Pod Identity associations. Each costs a read, so only the wanted ones are read.
func associations(ctx context.Context, r *account.Reader, clusterName string, wanted func(binding) bool) ([]binding, error) {
	summaries, failure := r.PodIdentities(ctx, clusterName)
	var found []binding
	for _, summary := range summaries {
		b := binding{
			namespace: aws.ToString(summary.Namespace),
			name:      aws.ToString(summary.ServiceAccount),
			via:       cluster.PodIdentity,
			declared:  true,
		}
		if !wanted(b) {
			continue
		}
		association, err := r.PodIdentity(ctx, clusterName, aws.ToString(summary.AssociationId))
		if err == nil {
			b.role = aws.ToString(association.RoleArn)
			b.target = aws.ToString(association.TargetRoleArn)
			b.untagged = aws.ToBool(association.DisableSessionTags)
			found = append(found, b)
		} else if !account.NotFound(err) {
			failure = err
		}
	}
	return found, failure
}

func anyBinding(binding) bool { return true }

// addonBindings has the add-ons that are in the catalog. One that names no role has only its version.
func addonBindings(ctx context.Context, r *account.Reader, described eks.Cluster) ([]binding, error) {
	names, failure := r.AddonNames(ctx, aws.ToString(described.Name))
	var found []binding
	for _, c := range component.All() {
		if c.Addon == "" || !slices.Contains(names, c.Addon) {
			continue
		}
		addon, err := r.Addon(ctx, aws.ToString(described.Name), c.Addon)
		if err != nil || addon.Status == eks.AddonStatusDeleting {
			failure = cmp.Or(failure, err)
			continue
		}
		b := binding{
			role:     aws.ToString(addon.ServiceAccountRoleArn),
			via:      cluster.IRSA,
			issuer:   cluster.IssuerOfEKS(described),
			declared: true,
			version:  aws.ToString(addon.AddonVersion),
		}
		b.namespace, b.name = c.UsualServiceAccount()
		b.namespace = cmp.Or(aws.ToString(lo.FromPtr(addon.NamespaceConfig).Namespace), b.namespace)
		found = append(found, b)
	}
	return found, failure
}

// clusterBindings finds the roles that a cluster's pods get. An association takes the place of an add-on's role,
// and either takes the place of a role that merely trusts the same service account.
func clusterBindings(ctx context.Context, r *account.Reader, described eks.Cluster, trusting []binding) ([]binding, error) {
	associated, associationsErr := associations(ctx, r, aws.ToString(described.Name), anyBinding)
	addons, addonsErr := addonBindings(ctx, r, described)
	var found []binding
	for _, b := range slices.Concat(associated, addons, trusting) {
		at := slices.IndexFunc(found, func(other binding) bool {
			sameController := b.component().Known() && other.component().ID == b.component().ID
			return other.declared && other.serviceAccount() == b.serviceAccount() ||
				other.role == b.role && (sameController || other.serviceAccount() == b.serviceAccount())
		})
		switch {
		case at >= 0:
			found[at].version = cmp.Or(found[at].version, b.version)
		case b.role != "":
			b.clusterRole = aws.ToString(described.RoleArn)
			b.unsure = b.via == cluster.IRSA && associationsErr != nil
			found = append(found, b)
		}
	}
	return found, errors.Join(associationsErr, addonsErr)
}

// controllerRoles finds the bindings of all the region's clusters, or none if the clusters cannot be read.
func controllerRoles(ctx context.Context, r *account.Reader) []binding {
	clusters, err := r.Clusters(ctx)
	if err != nil {
		return nil
	}
	byIssuer, _ := trustBindings(ctx, r) // The view records each failed read.
	var all []binding
	for _, described := range clusters {
		found, _ := clusterBindings(ctx, r, described, byIssuer[cluster.IssuerOfEKS(described)])
		all = append(all, found...)
	}
	return all
}

// keepLostBindings adds the controllers whose role a change has pointed at some other service account of the same
// cluster, as a mistyped name does. Only the trust policy tied such a role to its controller, so it would otherwise
// drop out of the survey just when it breaks.
func keepLostBindings(byIssuer, earlier map[string][]binding) {
	for issuer, before := range earlier {
		for _, b := range before {
			stillServed := slices.ContainsFunc(byIssuer[issuer], func(now binding) bool {
				return now.component().ID == b.component().ID
			})
			repointed := slices.ContainsFunc(byIssuer[issuer], func(now binding) bool {
				return now.role == b.role && !slices.Contains(before, now)
			})
			if b.component().Known() && repointed && !stillServed {
				b.lost = true
				byIssuer[issuer] = append(byIssuer[issuer], b)
			}
		}
	}
}
