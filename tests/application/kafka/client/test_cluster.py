from types import SimpleNamespace

from confluent_kafka import KafkaError, KafkaException

from stream_monitor.kafka.client.cluster import Cluster


def test_a_client_that_only_times_out_is_replaced_while_the_cluster_answers(real):
    def time_out(*_, **__):
        raise KafkaException(KafkaError(KafkaError._TIMED_OUT))

    real.create(2)
    cluster = Cluster({"bootstrap.servers": real.broker.address})
    cluster.admin = SimpleNamespace(describe_topics=time_out, poll=lambda _: 0)
    assert cluster.topic(real.topic).partitions == 2
