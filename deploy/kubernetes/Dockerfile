# Adds the baselines, which are too large for a ConfigMap. The build context is the folder that holds them.
ARG TEXTDRIFT=textdrift
FROM ${TEXTDRIFT}
COPY --chown=10001:10001 *.baseline /data/
