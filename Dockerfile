# One image for the server, the worker, the scheduler and every `relylab` command.
FROM python:3.11-slim AS build

# "bayes" adds the Bayesian fits.
ARG EXTRAS=
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/relylab \
    && /opt/relylab/bin/pip install --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --create-home relylab \
    && install --directory --owner relylab --group relylab --mode 700 /data /backups /secrets
COPY --from=build /opt/relylab /opt/relylab
ENV PATH=/opt/relylab/bin:$PATH PYTHONUNBUFFERED=1 RELYLAB_HOME=/data
USER 10001:10001
WORKDIR /home/relylab
EXPOSE 8000
CMD ["relylab", "serve", "--host", "0.0.0.0", "--no-admin"]
