"""What every table shares."""

from sqlalchemy import MetaData

metadata = MetaData()
