# yaml-language-server: $schema=../schemas/settings.json
# Run with: TEXTDRIFT__KAFKA__SASL_PASSWORD=... textdrift run --config textdrift.yaml

kafka:  # production, which is only read
  bootstrap.servers: kafka.example.com:9093
  security.protocol: SASL_SSL
  sasl.mechanism: SCRAM-SHA-512
  sasl.username: textdrift
output_kafka:
  bootstrap.servers: monitoring.example.com:9092
schema_registry:
  url: https://registry.example.com

monitors:
  support-fr:
    baseline: support-fr.baseline
    topics: [support]
    format: avro
    text_field: ticket.body
    filter: {locale: [fr-FR, fr-CA]}
  assistant:
    baseline: assistant.baseline
    topics: [prompts]
    text_field: messages
    conversation_key: true
    sampling_rate: 0.25
