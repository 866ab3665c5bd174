package account

import (
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	ecrtypes "github.com/aws/aws-sdk-go-v2/service/ecr/types"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	efstypes "github.com/aws/aws-sdk-go-v2/service/efs/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	snstypes "github.com/aws/aws-sdk-go-v2/service/sns/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"clustertrail/internal/reads"
)

// These read policies and settings, and never what a resource holds.
var (
	getQueueURL = reads.Call((*sqs.Client).GetQueueUrl, reads.Spec{
		Permission: "sqs:GetQueueUrl",
		Why:        "Find the queue that refused a call.",
		Switch:     reads.ResourcePolicies,
		File:       "sqs.get-queue-url.{QueueName}",
		Collect: reads.Each(func(_ *sqs.ListQueuesInput, out *sqs.ListQueuesOutput) []*sqs.GetQueueUrlInput {
			return reads.Map(out.QueueUrls, func(url string) *sqs.GetQueueUrlInput {
				return &sqs.GetQueueUrlInput{QueueName: new(reads.LastSegment(url))}
			})
		}),
	})
	getQueuePolicy = reads.Call((*sqs.Client).GetQueueAttributes, reads.Spec{
		Permission: "sqs:GetQueueAttributes",
		Why:        "The policy of the queue that refused a call.",
		Switch:     reads.ResourcePolicies,
		File:       "sqs.get-queue-attributes.{QueueUrl:last}",
		Flags:      "--attribute-names Policy",
		Collect: reads.Each(func(_ *sqs.GetQueueUrlInput, out *sqs.GetQueueUrlOutput) []*sqs.GetQueueAttributesInput {
			return []*sqs.GetQueueAttributesInput{queuePolicyInput(out.QueueUrl)}
		}),
	})
	getTopicAttributes = reads.Call((*sns.Client).GetTopicAttributes, reads.Spec{
		Permission: "sns:GetTopicAttributes",
		Why:        "The policy of the topic that refused a call.",
		Switch:     reads.ResourcePolicies,
		File:       "sns.get-topic-attributes.{TopicArn:topic}",
		Collect: reads.Each(func(_ *sns.ListTopicsInput, out *sns.ListTopicsOutput) []*sns.GetTopicAttributesInput {
			return reads.Map(out.Topics, func(topic snstypes.Topic) *sns.GetTopicAttributesInput {
				return &sns.GetTopicAttributesInput{TopicArn: topic.TopicArn}
			})
		}),
	})
	getSecretPolicy = reads.Call((*secretsmanager.Client).GetResourcePolicy, reads.Spec{
		Permission: "secretsmanager:GetResourcePolicy",
		Why:        "The policy of the secret that refused a call.",
		Switch:     reads.ResourcePolicies,
		File:       "secretsmanager.get-resource-policy.{SecretId:secret}",
		Collect: eachSecret(func(arn *string) *secretsmanager.GetResourcePolicyInput {
			return &secretsmanager.GetResourcePolicyInput{SecretId: arn}
		}),
	})
	describeSecret = reads.Call((*secretsmanager.Client).DescribeSecret, reads.Spec{
		Permission: "secretsmanager:DescribeSecret",
		Why:        "The key and tags of the secret that refused a call. This does not read its value.",
		Switch:     reads.ResourcePolicies,
		File:       "secretsmanager.describe-secret.{SecretId:secret}",
		Collect: eachSecret(func(arn *string) *secretsmanager.DescribeSecretInput {
			return &secretsmanager.DescribeSecretInput{SecretId: arn}
		}),
	})
	getRepositoryPolicy = reads.Call((*ecr.Client).GetRepositoryPolicy, reads.Spec{
		Permission: "ecr:GetRepositoryPolicy",
		Why:        "The policy of the repository that refused a pull or a push.",
		Switch:     reads.ResourcePolicies,
		File:       "ecr.get-repository-policy.{RepositoryName}",
		None:       "RepositoryPolicyNotFoundException",
		Collect: reads.Each(func(_ *ecr.DescribeRepositoriesInput, out *ecr.DescribeRepositoriesOutput) []*ecr.GetRepositoryPolicyInput {
			return reads.Map(out.Repositories, func(repository ecrtypes.Repository) *ecr.GetRepositoryPolicyInput {
				return &ecr.GetRepositoryPolicyInput{RepositoryName: repository.RepositoryName}
			})
		}),
	})
	describeFileSystemPolicy = reads.Call((*efs.Client).DescribeFileSystemPolicy, reads.Spec{
		Permission: "elasticfilesystem:DescribeFileSystemPolicy",
		Why:        "The policy of the file system that refused a mount.",
		Switch:     reads.ResourcePolicies,
		File:       "efs.describe-file-system-policy.{FileSystemId}",
		None:       "PolicyNotFound",
		Collect: reads.Each(func(_ *efs.DescribeFileSystemsInput, out *efs.DescribeFileSystemsOutput) []*efs.DescribeFileSystemPolicyInput {
			return reads.Map(out.FileSystems, func(system efstypes.FileSystemDescription) *efs.DescribeFileSystemPolicyInput {
				return &efs.DescribeFileSystemPolicyInput{FileSystemId: system.FileSystemId}
			})
		}),
	})
	getTablePolicy = reads.Call((*dynamodb.Client).GetResourcePolicy, reads.Spec{
		Permission: "dynamodb:GetResourcePolicy",
		Why:        "The policy of the table that refused a call.",
		Switch:     reads.ResourcePolicies,
		File:       "dynamodb.get-resource-policy.{ResourceArn:last}",
		None:       "PolicyNotFoundException",
		Collect: reads.Each(func(_ *dynamodb.DescribeTableInput, out *dynamodb.DescribeTableOutput) []*dynamodb.GetResourcePolicyInput {
			if out.Table == nil {
				return nil
			}
			return []*dynamodb.GetResourcePolicyInput{{ResourceArn: out.Table.TableArn}}
		}),
	})
)

func queuePolicyInput(url *string) *sqs.GetQueueAttributesInput {
	return &sqs.GetQueueAttributesInput{
		QueueUrl:       url,
		AttributeNames: []sqstypes.QueueAttributeName{sqstypes.QueueAttributeNamePolicy},
	}
}

func eachSecret[In any](input func(arn *string) *In) reads.Collection {
	return reads.Each(func(_ *secretsmanager.ListSecretsInput, out *secretsmanager.ListSecretsOutput) []*In {
		return reads.Map(out.SecretList, func(secret secrettypes.SecretListEntry) *In { return input(secret.ARN) })
	})
}
