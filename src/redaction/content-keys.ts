/** Attributes that hold a list of messages, or a request or reply around one. Their outline is kept. */
const MESSAGE_KEYS =
  /^(?:gen_ai\.(?:(?:input|output)\.messages|system_instructions)|ai\.prompt(?:\.messages)?|ai\.response\.toolCalls|gcp\.vertex\.agent\.llm_(?:request|response)|pydantic_ai\.all_messages|gen_ai\.request\.messages)$/;
/** Attributes that hold a list of message parts at some times and other content at others. */
const PART_KEYS = /^(?:content|message|gen_ai\.(?:output|prompt|completion)(?:\.\d+\.content)?)$/;

/** By the last part of the key, so that an SDK that we have never seen is covered too. */
const CONTENT_ENDING = new RegExp(
  `(?:^|[._])(?:${[
    'contents?|texts?|messages?|msg|prompts?|completions?|instructions?|reasoning|thinking|thoughts?|refusal|transcript|summary',
    'inputs?|outputs?|arguments?|args|parameters|params|results?|responses?|requests?|body|payload|events|history|variables',
    'query|question|answer|documents?|chunks|embeddings?|vector|comment|explanation|intent|command|command_line|stdout|stderr|diff',
  ].join('|')})(?:\\.\\d+)?$`,
  'i',
);

const OTHER_CONTENT_KEYS = new RegExp(
  `^(?:${[
    String.raw`(?:input|output)\.value|(?:input|output)\.images\..*`,
    String.raw`ai\.(?:values?|response\.(?:object|files|sources))`,
    String.raw`llm\.prompt_template\.template|llm\.prompts\..*|llm\.\w+_messages\..*\.(?:url|data|function_call_arguments_json)|llm\.function_call`,
    String.raw`.*\.document\.metadata|gcp\.vertex\.agent\.data`,
    String.raw`mcp\.request\.argument\..*|mcp\.(?:tool|prompt)\.result\.(?:.*\.)?(?:uri|resource_uri|name|message_content)`,
    String.raw`spanfold\.decision\.input\..*`,
    'file_path|new_context|system_prompt_preview|system_reminders|crew_agents|crew_tasks|(?:formatted|task)_description',
  ].join('|')})$`,
);

/** These end like content but say what went wrong, or how much was asked for or used. */
const NOT_CONTENT =
  /^(?:exception|error)\.message$|^ai\.settings\.output$|[._](?:n|num|max|total)_[a-z]+$|^db\.query\.(?:text|summary)$|(?:^|\.)(?:usage|token_count|cost)(?:_details)?\./;

export type ContentShape = 'messages' | 'parts' | 'whole';

export function contentShapeOf(key: string): ContentShape | undefined {
  if (MESSAGE_KEYS.test(key)) return 'messages';
  if (PART_KEYS.test(key)) return 'parts';
  return !NOT_CONTENT.test(key) && (CONTENT_ENDING.test(key) || OTHER_CONTENT_KEYS.test(key)) ? 'whole' : undefined;
}
