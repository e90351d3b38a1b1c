# A Masthead worker, or with `masthead serve` the web app. It needs TEMPORAL_ADDRESS,
# DATABASE_URL and the providers' keys.
FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 \
    PIP_NO_CACHE_DIR=1 \
    MASTHEAD_HOME=/home/masthead/data \
    MASTHEAD_CACHE=/home/masthead/cache

RUN --mount=type=bind,target=/source \
    pip install --constraint /source/requirements.txt /source \
    && useradd --create-home masthead

USER masthead
WORKDIR /home/masthead

# Mount the folder that holds masthead.toml at /settings. With no such file, the defaults apply.
RUN ln -s /settings/masthead.toml masthead.toml

# The same Pango and fonts as on a laptop, so that a PDF does not depend on who published it.
RUN python -c "from masthead.programs import ensure; ensure('pango', print); ensure('cjk-fonts', print)" \
    && rm -r "$MASTHEAD_CACHE/packages"

CMD ["masthead", "worker"]
