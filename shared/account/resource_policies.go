package account

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

// ResourcePolicy returns the policy of the bucket, queue, topic, secret, repository, file system, table or key that an
// ARN names, or that holds what it names. Its Document is empty if the resource has no policy, and its ARN is
// that of the resource which holds the policy. It is read in the ARN's own account and region. A bucket's ARN names
// neither, so a bucket is looked for in the reader's account.
func (r *Reader) ResourcePolicy(ctx context.Context, resourceARN string) (Policy, error) {
	resource, err := arn.Parse(resourceARN)
	if err != nil {
		resource.Service = ""
	}
	r = r.ownerOf(resourceARN)
	holder, kind, read := r.policyHolder(resource)
	if read == nil {
		return ask(r, about("the policy of %s", resourceARN), func() (Policy, error) {
			return Policy{}, Unavailable("clustertrail does not read policies of this kind of resource")
		})
	}
	resource.Resource = holder
	name := strings.TrimPrefix(holder, kind+"/")
	name = strings.TrimPrefix(name, kind+":")
	return ask(r, about("the policy of %s %s", kind, name), func() (Policy, error) {
		document, err := read(ctx, resource, name)
		return Policy{Name: name, ARN: resource.String(), Document: aws.ToString(document)}, err
	})
}

// policyRead returns nil for a resource that has no policy.
type policyRead func(ctx context.Context, resource arn.ARN, name string) (document *string, _ error)

// policyHolder returns the part of an ARN's resource that holds the policy, what that is called, and how to read it.
func (r *Reader) policyHolder(resource arn.ARN) (holder, kind string, _ policyRead) {
	holder = resource.Resource
	prefix, _, _ := strings.Cut(holder, "/")
	switch service := resource.Service; {
	case service == "s3" && resource.AccountID == "":
		return prefix, "bucket", r.bucketPolicy
	case service == "sqs":
		return holder, "queue", r.queuePolicy
	case service == "sns":
		topic, _, _ := strings.Cut(holder, ":")
		return topic, "topic", r.topicPolicy
	case service == "secretsmanager":
		return holder, "secret", r.secretPolicy
	case service == "ecr" && prefix == "repository":
		return holder, prefix, r.repositoryPolicy
	case service == "elasticfilesystem" && prefix == "file-system":
		return holder, prefix, r.fileSystemPolicy
	case service == "dynamodb" && prefix == "table":
		table, _, _ := strings.Cut(holder, "/index/")
		return table, prefix, r.tablePolicy
	case service == "kms" && prefix == "key":
		return holder, prefix, func(ctx context.Context, key arn.ARN, _ string) (*string, error) {
			document, err := r.KeyPolicy(ctx, key.String())
			return &document, err
		}
	}
	return "", "", nil
}

// ownerOf returns the reader of the account and region that an ARN names. For any other text it is r.
func (r *Reader) ownerOf(resourceARN string) *Reader {
	resource, err := arn.Parse(resourceARN)
	if err != nil {
		return r
	}
	return r.view.In(cmp.Or(resource.AccountID, r.Account), cmp.Or(resource.Region, r.Region))
}

// errNamesake is for a snapshot, whose files go by a resource's name alone.
var errNamesake = Unavailable("the snapshot has only one of the same name in another account or region")

// unlessNamesake fails if two ARNs are of different accounts or regions. Any other text passes.
func unlessNamesake(asked, answered string) error {
	a, errA := arn.Parse(asked)
	b, errB := arn.Parse(answered)
	if errA == nil && errB == nil && (a.AccountID != b.AccountID || a.Region != b.Region) {
		return errNamesake
	}
	return nil
}

func (r *Reader) queuePolicy(ctx context.Context, queue arn.ARN, name string) (*string, error) {
	found, err := call(ctx, r, getQueueURL, &sqs.GetQueueUrlInput{QueueName: &name, QueueOwnerAWSAccountId: &queue.AccountID})
	if err != nil {
		return nil, err
	}
	if at := strings.Split(aws.ToString(found.QueueUrl), "/"); len(at) > 4 && at[3] != queue.AccountID {
		return nil, errNamesake
	}
	out, err := call(ctx, r, getQueuePolicy, queuePolicyInput(found.QueueUrl))
	return new(out.Attributes["Policy"]), err
}

func (r *Reader) topicPolicy(ctx context.Context, topic arn.ARN, _ string) (*string, error) {
	out, err := call(ctx, r, getTopicAttributes, &sns.GetTopicAttributesInput{TopicArn: new(topic.String())})
	return new(out.Attributes["Policy"]), cmp.Or(err, unlessNamesake(topic.String(), out.Attributes["TopicArn"]))
}

func (r *Reader) secretPolicy(ctx context.Context, secret arn.ARN, _ string) (*string, error) {
	out, err := call(ctx, r, getSecretPolicy, &secretsmanager.GetResourcePolicyInput{SecretId: new(secret.String())})
	return out.ResourcePolicy, cmp.Or(err, unlessNamesake(secret.String(), aws.ToString(out.ARN)))
}

func (r *Reader) repositoryPolicy(ctx context.Context, repository arn.ARN, name string) (*string, error) {
	in := &ecr.GetRepositoryPolicyInput{RepositoryName: &name, RegistryId: &repository.AccountID}
	out, err := call(ctx, r, getRepositoryPolicy, in)
	if out.RegistryId != nil && *out.RegistryId != repository.AccountID {
		return nil, errNamesake
	}
	return out.PolicyText, err
}

func (r *Reader) fileSystemPolicy(ctx context.Context, _ arn.ARN, id string) (*string, error) {
	out, err := call(ctx, r, describeFileSystemPolicy, &efs.DescribeFileSystemPolicyInput{FileSystemId: &id})
	return out.Policy, err
}

func (r *Reader) tablePolicy(ctx context.Context, table arn.ARN, _ string) (*string, error) {
	out, err := call(ctx, r, getTablePolicy, &dynamodb.GetResourcePolicyInput{ResourceArn: new(table.String())})
	return out.Policy, err
}

// Secret is what is known about a secret, which never includes its value.
type Secret struct {
	ARN, Name string
	// Key is its KMS key's id, ARN or alias. It is empty for the AWS managed key, aws/secretsmanager.
	Key  string
	Tags map[string]string
	// Deleted is set while it waits for deletion.
	Deleted bool
}

// Secret describes a secret, given by name or ARN. An ARN is read in its own account and region.
func (r *Reader) Secret(ctx context.Context, id string) (Secret, error) {
	r = r.ownerOf(id)
	return ask(r, about("secret %s", id), func() (Secret, error) {
		out, err := call(ctx, r, describeSecret, &secretsmanager.DescribeSecretInput{SecretId: &id})
		if _, err := present(out.Name, cmp.Or(err, unlessNamesake(id, aws.ToString(out.ARN)))); err != nil {
			return Secret{}, err
		}
		secret := Secret{
			ARN:     aws.ToString(out.ARN),
			Name:    aws.ToString(out.Name),
			Key:     aws.ToString(out.KmsKeyId),
			Tags:    map[string]string{},
			Deleted: out.DeletedDate != nil,
		}
		for _, tag := range out.Tags {
			secret.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
		return secret, nil
	})
}
